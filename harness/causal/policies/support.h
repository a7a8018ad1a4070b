// A log can value a policy only where it sometimes did what that policy does. These refuse where it did not.
#pragma once

#include "harness/causal/policies/off_policy.h"

namespace elsewise {

/// For a logging policy that is known for every action. `least` is the probability at or below which an
/// action counts as never tried.
void check_support(const DecisionLog& log, const Terms& context, const ByAction& target,
                   const ByAction& logging, double least);

/// For one of which only the taken action's probability is known: a row that was sure of it tried nothing
/// else.
void check_certain_rows(const DecisionLog& log, const Values& target, const Values& logging);

/// The ratios of target to logging probability average 1 if the probabilities are right and cover the policy.
/// Refuses where they fall short, and returns their mean with an interval that chance hardly ever breaks.
WeightedEstimate check_ratios(const DecisionLog& log, const Values& ratios);

void check_effective_size(const WeightSummary& weights);

}  // namespace elsewise
