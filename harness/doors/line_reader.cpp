#include "harness/doors/line_reader.h"

#include <poll.h>
#include <unistd.h>

#include <array>

#include "harness/doors/http.h"
#include "support/error.h"

namespace elsewise {

std::optional<std::string> LineReader::next() {
  std::size_t end = pending_.find('\n');
  while (end == std::string::npos) {
    if (pending_.size() > max_body_bytes) throw bad_input("the message is over the limit of 256 MiB");
    std::array<char, 1 << 16> buffer;
    // A blocked read is also woken each time the other side takes an answer, and a poll is not.
    pollfd watched{descriptor_, POLLIN, 0};
    ::poll(&watched, 1, -1);
    const ssize_t count = ::read(descriptor_, buffer.data(), buffer.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return std::nullopt;
    pending_.append(buffer.data(), count);
    end = pending_.find('\n', pending_.size() - count);
  }
  std::string line = pending_.substr(0, end);
  pending_.erase(0, end + 1);
  return line;
}

}  // namespace elsewise
