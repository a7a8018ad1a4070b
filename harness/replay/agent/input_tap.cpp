#include "harness/replay/agent/input_tap.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace elsewise {
namespace {

constexpr int poll_ms = 2;
constexpr std::size_t batch_bytes = 1 << 16;

}  // namespace

InputTap::InputTap() {
  struct stat status{};
  ::fstat(STDIN_FILENO, &status);
  if (S_ISREG(status.st_mode)) file_start_ = ::lseek(STDIN_FILENO, 0, SEEK_CUR);
  std::array<int, 2> ends{};
  if (!S_ISFIFO(status.st_mode) || ::pipe2(ends.data(), O_CLOEXEC) != 0) return;
  agent_end_ = Descriptor(ends[0]);
  our_end_ = Descriptor(ends[1]);
  relay_ = std::jthread([this](const std::stop_token& stop) { relay(stop); });
}

int InputTap::descriptor() const { return agent_end_ ? agent_end_.get() : STDIN_FILENO; }

void InputTap::relay(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    pollfd watched{STDIN_FILENO, POLLIN, 0};
    if (::poll(&watched, 1, poll_ms) <= 0) continue;
    // tee copies without consuming; what the agent then reads is consumed afterwards.
    const ssize_t offered = ::tee(STDIN_FILENO, our_end_.get(), batch_bytes, 0);
    if (offered <= 0) break;
    int unread = 1;
    for (bool last_look = false; unread > 0 && !last_look; ::ioctl(agent_end_.get(), FIONREAD, &unread)) {
      ::poll(nullptr, 0, poll_ms);
      last_look = stop.stop_requested();
    }
    std::string bytes(offered - unread, '\0');
    consumed_.append(bytes.data(), std::max<ssize_t>(0, ::read(STDIN_FILENO, bytes.data(), bytes.size())));
  }
  our_end_ = {};
}

std::string InputTap::finish() {
  relay_ = {};
  if (file_start_ >= 0) {
    consumed_.resize(std::max<off_t>(0, ::lseek(STDIN_FILENO, 0, SEEK_CUR) - file_start_));
    consumed_.resize(
        std::max<ssize_t>(0, ::pread(STDIN_FILENO, consumed_.data(), consumed_.size(), file_start_)));
  }
  return consumed_;
}

}  // namespace elsewise
