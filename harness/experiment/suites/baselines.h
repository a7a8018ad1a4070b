// A baseline file is a JSON object that gives, for each scenario's name, {passed, trials}.
#pragma once

#include <string>

#include "harness/causal/replays/gate.h"
#include "support/files.h"

namespace elsewise {

/// Throws, saying how to store one, if the file has none for this scenario.
Baseline read_baseline(const fs::path& file, const std::string& scenario);
/// Keeps the file's other scenarios.
void write_baseline(const fs::path& file, const std::string& scenario, const Baseline& baseline);

}  // namespace elsewise
