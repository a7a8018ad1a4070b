#include "harness/causal/policies/policy_value.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/causal/policies/action_models.h"
#include "harness/causal/policies/given_policy.h"
#include "harness/causal/policies/support.h"

namespace elsewise {
namespace {

void check_context(const Table& table, const PolicyQuestion& question) {
  if (question.action == question.reward) throw bad_input("the action and the reward are the same column");
  for (const std::string& name : columns_in(table, question.context)) {
    if (name != question.action && name != question.reward) continue;
    throw bad_input(fmt::format("'{}' cannot be adjusted for: it is not known before the decision", name));
  }
}

/// The probability with which the log took each row's action, once it is clear that it covers the target.
Values logged_probabilities(const DecisionLog& log, const PolicyQuestion& question, const ByAction& target) {
  Values taken;
  if (!question.taken_probability.empty()) {
    taken = probability_column(log.table, question.taken_probability);
    check_certain_rows(log, log.at_taken(target), taken);
  } else if (!question.logging.empty()) {
    const ByAction logging = logging_probabilities(log, question.logging);
    check_support(log, question.context, target, logging, 0);
    taken = log.at_taken(logging);
  } else {
    const ByAction logging = fit_logging(log, question.context, question.fitting);
    const double least = few_strata(log.table, question.context) ? 0 : least_credible_probability(log);
    check_support(log, question.context, target, logging, least);
    taken = log.at_taken(logging);
    for (double& probability : taken) probability = std::max(probability, least);
  }
  if (const auto zero = std::ranges::find(taken, 0); zero != taken.end()) {
    const Row row = zero - taken.begin();
    throw bad_input(fmt::format("row {} took the action '{}', yet its logged probability is 0",
                                log.table.origin(row), log.actions[log.taken[row]]));
  }
  return taken;
}

ByAction modelled_returns(const DecisionLog& log, PolicyQuestion question, const ByAction& target) {
  if (!question.reward_model.empty()) return given_predictions(log, question.reward_model, target);
  // With each stratum's own shares as probabilities, its own means make the estimate exact standardization.
  if (question.is_logging_fitted() && question.episode.empty() && few_strata(log.table, question.context)) {
    question.fitting.folds = 1;
  }
  return fit_returns(log, question, target);
}

PolicyValue value_on(const DecisionLog& log, const PolicyQuestion& question) {
  const ByAction target = target_probabilities(log, question.target);
  if (log.clusters.size() < 2) throw refusal("one row, episode or cluster says nothing about chance");
  Values ratios = log.at_taken(target);
  std::ranges::transform(ratios, logged_probabilities(log, question, target), ratios.begin(), std::divides());

  WeightedSteps steps{.weights = ratios, .discount = question.discount};
  for (Row row = 0; row < log.size(); ++row) {
    if (log.steps[row] > 0) steps.weights[row] *= steps.weights[row - 1];
  }
  PolicyValue value{
      .rows = log.size(),
      .episodes = log.starts.size(),
      .missing_rewards = static_cast<std::size_t>(std::ranges::count_if(log.rewards, is_missing)),
      .reward_range = log.reward_range,
      .weights = summarize_weights(log, steps.weights)};
  check_effective_size(value.weights);
  value.mean_ratio = check_ratios(log, ratios);

  const ByAction returns = modelled_returns(log, question, target);
  steps.modelled = log.at_taken(returns);
  for (Row row = 0; row < log.size(); ++row) steps.expected.push_back(under_policy(returns, target, row));
  value.estimates = estimate_off_policy(log, steps, question.level);
  if (question.cap) {
    for (double& weight : steps.weights) weight = std::min(weight, *question.cap);
    value.capped = estimate_off_policy(log, steps, question.level);
  }
  return value;
}

}  // namespace

PolicyValue value_policy(const Table& table, const PolicyQuestion& question) {
  check_context(table, question);
  const DecisionLog log(table, question);
  if (!std::holds_alternative<policy::Learned>(question.target)) return value_on(log, question);
  LearnedPolicy learned = learn_policy(log, question);
  PolicyValue value = value_on({table.with(learned.choices).take(learned.held_out), question}, question);
  value.learned = std::move(learned);
  return value;
}

}  // namespace elsewise
