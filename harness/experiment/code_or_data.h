// A workspace holds the agent's code beside its data, and nothing marks which is which. Either mistake gives
// a wrong answer: stale code hides a regression, and data from a later run hides the very state under test.
// So the evidence is weighed in a fixed order, from what the user said down to a file's name.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "harness/run/run.h"
#include "snapshots/snapshot.h"

namespace elsewise {

/// What the user has said, in paths relative to the workspace.
struct KnownPaths {
  std::vector<fs::path> code;
  std::vector<fs::path> state;
  std::vector<std::string> command_words;  // of the agent and the grader
};

struct SortedFiles {
  std::vector<fs::path> code;
  std::vector<fs::path> doubtful;  // taken for data for want of any evidence
  std::vector<fs::path> left_out;  // new at the top: a virtual environment, node_modules, .env
};

bool is_source(const fs::path& path);

/// The workspace's paths that differ between any two of the run's snapshots.
std::set<fs::path> changed_by_run(Store& store, const Run& run);

/// Sorts the files that differ between the run's first snapshot and `today`.
SortedFiles sort_changed_files(Store& store, const Run& run, const Hash& today, const KnownPaths& known);

/// Pointers to the run's snapshots, in order.
template <class RunType>
auto snapshots_of(RunType& run) {
  std::vector snapshots = {&run.initial};
  for (auto& step : run.steps) {
    if (!step.after.folders.empty()) snapshots.push_back(&step.after);
  }
  snapshots.push_back(&run.final);
  return snapshots;
}

}  // namespace elsewise
