#include "harness/causal/policies/learning.h"

#include <algorithm>

#include "harness/causal/models/folds.h"
#include "harness/causal/policies/action_models.h"
#include "harness/causal/policies/given_policy.h"

namespace elsewise {

LearnedPolicy learn_policy(const DecisionLog& log, const PolicyQuestion& question) {
  if (!question.episode.empty()) {
    throw bad_input("a policy can be learned for single decisions, not for episodes",
                    "Learn it elsewhere from other episodes, and give its probabilities with --target.");
  }
  const Rows halves = assign_folds(log.clusters, {}, {.folds = 2, .seed = question.fitting.seed});
  LearnedPolicy learned{.choices = log.table.column(log.action_column),
                        .held_out = rows_where(log.size(), [&](Row row) { return halves[row] == 1; })};
  if (learned.held_out.empty())
    throw refusal("one row or cluster leaves nothing to value a learned policy on");

  DecisionLog training = log;
  for (const Row row : learned.held_out) training.rewards[row] = missing_value;
  // One model and not one a fold, so that the policy is a single rule.
  PolicyQuestion learning = question;
  learning.fitting.folds = 1;
  learning.fitting.learner = question.fitting.learner.value_or(Learner::boosted);
  const ByAction rewards = fit_returns(training, learning, log.by_action(1));
  const ByAction logging = question.logging.empty() ? fit_logging(log, question.context, learning.fitting)
                                                    : logging_probabilities(log, question.logging);

  Values codes(log.actions.size());
  for (Row row = 0; row < log.size(); ++row) codes[log.taken[row]] = learned.choices.values[row];
  const double least = 2 * least_credible_probability(log);
  learned.choices.name = policy::Learned::column;
  for (Row row = 0; row < log.size(); ++row) {
    const auto merit = [&](Row action) {
      return std::pair(logging[action][row] > least, rewards[action][row]);
    };
    learned.choices.values[row] = codes[std::ranges::max(all_rows(codes.size()), {}, merit)];
  }
  if (const auto strata = few_strata(log.table, question.context); strata && question.logging.empty()) {
    const auto labels = group_labels(log.table, question.context, *strata);
    for (Row stratum = 0; stratum < strata->size(); ++stratum) {
      learned.rule[labels[stratum]] = learned.choices.spell(learned.choices.values[strata->first[stratum]]);
    }
  }
  return learned;
}

}  // namespace elsewise
