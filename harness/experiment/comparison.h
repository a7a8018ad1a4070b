// Setting two runs, or two moments of one, side by side.
#pragma once

#include <string>
#include <vector>

#include "harness/run/run.h"
#include "snapshots/store.h"
#include "support/json.h"

namespace elsewise {

/// A step of each run, or of only one.
struct AlignedSteps {
  const Step* left = nullptr;
  const Step* right = nullptr;
  bool same = false;  // in what was asked and answered; ids and timing do not count
};

std::vector<AlignedSteps> align_steps(const Run& left, const Run& right);

/// The environment as the step found it.
const Snapshot& snapshot_before(const Run& run, const Step& step);

/// {files: [{path, change, kind, tables?}], more_files, state?: {before, after}}.
Json changes_json(Store& store, const Snapshot& before, const Snapshot& after);
std::string changes_text(const Json& changes);

/// {left, right, identical, first_difference, steps: [{left, right, same}], changes}.
Json comparison_json(Store& store, const Run& left, const Run& right);

}  // namespace elsewise
