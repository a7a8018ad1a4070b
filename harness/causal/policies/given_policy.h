// Policies and predictions that the user supplies, as numbers for each of the log's actions and rows.
#pragma once

#include "harness/causal/policies/decision_log.h"

namespace elsewise {

/// How likely the target policy is to take each action. Refused if it takes one that the log never tried.
ByAction target_probabilities(const DecisionLog& log, const TargetPolicy& target);

/// Of a policy given by columns. One action may be left out, and gets what the others leave.
ByAction logging_probabilities(const DecisionLog& log, const ActionColumns& columns);

/// A model's predictions, which must cover every action that the policy takes.
ByAction given_predictions(const DecisionLog& log, const ActionColumns& columns, const ByAction& policy);

bool ever_takes(const ByAction& policy, Row action);

/// "always 'a'", and so on.
std::string describe(const TargetPolicy& target);

}  // namespace elsewise
