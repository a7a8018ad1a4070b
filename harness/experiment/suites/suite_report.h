// A suite's result, as `run_suite` gives it, for people and for CI.
#pragma once

#include <string>

#include "support/json.h"

namespace elsewise {

std::string suite_text(const Json& result);
/// A `fail` is a failure and an `undecided` is an error, so that neither looks green.
std::string suite_junit(const Json& result);
std::string suite_markdown(const Json& result);

/// What one scenario found, a line for each thing.
std::string scenario_details(const Json& scenario);

}  // namespace elsewise
