// The models that valuing a policy needs: how the log chose its actions, and what each action earns. Where
// the context has few enough values, they are plain shares and means of its strata; otherwise they are
// cross-fitted.
#pragma once

#include "harness/causal/policies/decision_log.h"

namespace elsewise {

/// The context's strata, if they are few enough to be taken one by one.
std::optional<Groups> few_strata(const Table& table, const Terms& context);

/// The logging policy as the context predicts it.
ByAction fit_logging(const DecisionLog& log, const Terms& context, const Fitting& fitting);

/// A fitted probability below this cannot be told from none.
double least_credible_probability(const DecisionLog& log);

/// The return to expect from taking each action and then following `policy`, fitted backwards from the last
/// step. Actions that the policy never takes get 0.
ByAction fit_returns(const DecisionLog& log, const PolicyQuestion& question, const ByAction& policy);

/// A row's prediction, averaged over the actions that the policy would take.
double under_policy(const ByAction& predictions, const ByAction& policy, Row row);

}  // namespace elsewise
