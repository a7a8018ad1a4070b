#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace elsewise {

/// One line on standard error that is redrawn in place and erased at the end. Silent unless that is a
/// terminal.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Without a total, the bar only shows that work goes on.
  void show(std::size_t done, std::optional<std::size_t> total, const std::string& note) const;

 private:
  bool visible_;
};

}  // namespace elsewise
