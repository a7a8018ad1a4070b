#include "harness/replay/imported/player.h"

#include <sys/socket.h>

#include <array>

#include "support/error.h"

namespace elsewise {

Player::Player(Session& session) : session_(session) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw system_error("make a socket");
  own_end_ = Descriptor(ends[0]);
  server_end_ = Descriptor(ends[1]);
}

void Player::start(Continuation& continuation) {
  playing_ =
      std::async(std::launch::async, [this, &continuation] { continuation.run(session_, own_end_.get()); });
}

Player::~Player() {
  session_.stop(Ending::exited);
  ::shutdown(own_end_.get(), SHUT_RDWR);
  if (playing_.valid()) playing_.wait();
}

}  // namespace elsewise
