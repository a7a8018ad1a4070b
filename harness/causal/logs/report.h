#pragma once

#include <string>

#include "harness/causal/logs/estimate.h"
#include "support/json.h"

namespace elsewise {

/// With only the lines that rest on what the user declared: arms, outcome and interference.
Receipt declared_receipt(const Question& question, const std::string& arms, bool binary,
                         const std::string& cluster, std::size_t clusters);
Receipt receipt_of(const LogEstimate& result);
std::string estimate_text(const LogEstimate& result);
/// Holds every figure that a plot of the estimate needs.
Json estimate_json(const LogEstimate& result);
/// CSV with each row's place in the table, propensity, weight, predictions and score for the effect.
std::string scores_csv(const LogEstimate& result);

}  // namespace elsewise
