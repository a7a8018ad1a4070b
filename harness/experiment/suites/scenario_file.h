#pragma once

#include <vector>

#include "harness/experiment/suites/field.h"
#include "harness/experiment/suites/scenario.h"

namespace elsewise {

/// The scenarios of these files, and of the scenario files under these folders, in a fixed order. A mistake
/// is an error that gives its line.
std::vector<Scenario> read_scenarios(const std::vector<fs::path>& paths);

/// Reads the value of `expect`.
std::vector<Expectation> read_expectations(const Field& expect);

}  // namespace elsewise
