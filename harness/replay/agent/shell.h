#pragma once

#include <optional>
#include <string>

#include "harness/replay/agent/process.h"

namespace elsewise {

struct ShellResult {
  std::optional<int> status;  // absent if it ran out of time or was interrupted
  std::string output;
  std::string errors;
};

/// Runs `spec` to its end with this input, and collects what it printed.
ShellResult run_to_end(ProcessSpec spec, std::string_view input);

}  // namespace elsewise
