// Turns what an experiment found into a scenario file, with its recording beside it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/causal/interval.h"
#include "harness/experiment/change.h"
#include "harness/experiment/subject.h"
#include "harness/replay/seeds.h"

namespace elsewise {

struct ScenarioDraft {
  std::string run;  // a name or an id in the store
  std::string at;
  std::vector<Change> changes;  // several differ in their result alone, and become a matrix
  /// The interval that was measured for each change's effect. Without any, a pass rate of 0.8 is expected.
  std::vector<Interval> effects;
  std::string name;  // the file's, by default
  Randomness randomness = Randomness::paired;
  SubjectOptions subject;
  std::vector<std::string> noisy;
};

struct SavedScenario {
  fs::path file;
  fs::path recording;
};

/// Where a scenario of this name would go. Throws if either file exists, so call it before spending.
SavedScenario scenario_paths(const fs::path& file);

/// Never replaces a file.
SavedScenario save_scenario(Store& store, const ScenarioDraft& draft, const fs::path& file);

}  // namespace elsewise
