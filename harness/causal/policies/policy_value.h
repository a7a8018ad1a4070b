#pragma once

#include "harness/causal/policies/learning.h"
#include "harness/causal/policies/off_policy.h"

namespace elsewise {

struct PolicyValue {
  std::size_t rows = 0;
  std::size_t episodes = 0;
  std::size_t missing_rewards = 0;
  Interval reward_range;
  OffPolicyEstimates estimates;
  std::optional<OffPolicyEstimates> capped;
  WeightSummary weights;
  WeightedEstimate mean_ratio;
  std::optional<LearnedPolicy> learned;
};

PolicyValue value_policy(const Table& table, const PolicyQuestion& question);

Json policy_json(const PolicyQuestion& question, const PolicyValue& value);
std::string policy_text(const PolicyQuestion& question, const PolicyValue& value);

}  // namespace elsewise
