#pragma once

#include <string>
#include <vector>

#include "harness/causal/logs/estimate.h"

namespace elsewise {

/// Signs in the table that the estimate is not the effect. Refuses where a plain GLM, which the user did not
/// spell out, is clearly wrong.
std::vector<std::string> doubts_about(const LogEstimate& result);

}  // namespace elsewise
