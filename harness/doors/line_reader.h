#pragma once

#include <optional>
#include <string>

namespace elsewise {

/// Reads a pipe or a socket line by line. A line of more than 256 MiB is an error.
class LineReader {
 public:
  explicit LineReader(int descriptor) : descriptor_(descriptor) {}

  /// The next whole line without its end, or nothing once there are no more.
  std::optional<std::string> next();

 private:
  int descriptor_;
  std::string pending_;
};

}  // namespace elsewise
