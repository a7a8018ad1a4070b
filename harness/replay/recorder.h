#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/replay/supervision.h"

namespace elsewise {

struct RecordOptions {
  std::vector<std::string> command;
  std::string name;
  std::map<std::string, std::string> tags;
  std::vector<fs::path> folders;  // the workspace, then any others
  std::vector<fs::path> exclude;
  std::string grade;
  std::optional<std::uint64_t> seed;  // given one, model calls are seeded too; otherwise they pass untouched
  std::vector<std::string> upstreams;
  std::optional<Seconds> time_limit;
  int max_steps = 0;
  int output = STDOUT_FILENO;  // where the agent's own goes
};

/// Runs the agent for real, in its own workspace, committing each step before the agent has its answer.
Run record(Store& store, const RecordOptions& options);

}  // namespace elsewise
