// A policy that is chosen and valued on the same rows takes credit for their luck, so it is learned from one
// half of the clusters and valued on the other.
#pragma once

#include "harness/causal/policies/decision_log.h"

namespace elsewise {

struct LearnedPolicy {
  Column choices;  // for every row of the log: the action with the best predicted reward, among those tried
                   // there
  Rows held_out;
  std::map<std::string, std::string> rule;  // the action in each stratum, where the context has few
};

LearnedPolicy learn_policy(const DecisionLog& log, const PolicyQuestion& question);

}  // namespace elsewise
