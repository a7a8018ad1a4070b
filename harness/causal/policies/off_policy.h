// The estimators of a policy's value. With one step, trajectory-wise and per-decision weighting are both
// plain IPS, and the recursion of Jiang and Li is the usual doubly robust estimate.
#pragma once

#include "harness/causal/policies/decision_log.h"
#include "harness/causal/policies/weighted_estimate.h"

namespace elsewise {

/// What the estimators read of each row.
struct WeightedSteps {
  Values weights;   // the product, over the episode so far, of target over logging probability
  Values expected;  // the model's return from here under the target policy
  Values modelled;  // the model's return from here after the action that was taken
  double discount = 1;
};

struct OffPolicyEstimates {
  WeightedEstimate logged;  // what the logging policy earned
  WeightedEstimate trajectory;
  WeightedEstimate ips;  // per decision
  WeightedEstimate snips;
  double direct = 0;  // it has no interval: its error is the model's, which the log does not show
  WeightedEstimate dr;
  WeightedEstimate sndr;
  WeightedEstimate gain;  // doubly robust, less logged
};

/// The weights of whole episodes.
struct WeightSummary {
  double mean = 0;
  double largest = 0;
  double effective_size = 0;
};

WeightSummary summarize_weights(const DecisionLog& log, const Values& weights);

/// A missing reward counts as the model's prediction, and the intervals allow for it being anything in range.
OffPolicyEstimates estimate_off_policy(const DecisionLog& log, const WeightedSteps& steps, double level);

}  // namespace elsewise
