#pragma once

#include <sys/types.h>

#include <string>
#include <thread>

#include "support/files.h"

namespace elsewise {

/// Hands our standard input to an agent and learns what it read, so that a replay can give it the same.
/// Takes no more from a pipe than the agent does, which leaves a shell's `while read` loop its lines.
/// A terminal is handed on untapped.
class InputTap {
 public:
  InputTap();

  [[nodiscard]] int descriptor() const;
  /// Call once the agent has ended.
  std::string finish();

 private:
  void relay(const std::stop_token& stop);

  off_t file_start_ = -1;
  Descriptor agent_end_;
  Descriptor our_end_;
  std::string consumed_;
  std::jthread relay_;
};

}  // namespace elsewise
