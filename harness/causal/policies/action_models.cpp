#include "harness/causal/policies/action_models.h"

#include <algorithm>

#include "harness/causal/models/cross_fit.h"
#include "harness/causal/models/folds.h"
#include "harness/causal/policies/given_policy.h"

namespace elsewise {
namespace {

constexpr std::size_t rows_for_a_stratum = 25;  // on average
constexpr std::ptrdiff_t rows_for_a_model = 50;

struct Tally {
  double sum = 0;
  double count = 0;

  void add(double value) {
    sum += value;
    ++count;
  }
  [[nodiscard]] double mean(double prior, double prior_rows) const {
    return count > 0 ? (sum + prior * prior_rows) / (count + prior_rows) : prior;
  }
};

/// Predicts a target in every row of a table from the rows where it is not missing.
class Predictor {
 public:
  Predictor(Table table, const Terms& context, const std::string& cluster, const Fitting& fitting)
      : table_(std::move(table)),
        context_(context),
        clusters_(clusters_of(table_, cluster)),
        strata_(few_strata(table_, context)),
        fitting_(fitting) {}

  [[nodiscard]] Values predict(const Values& target, double fallback) const {
    Values known(target.size());
    std::ranges::transform(target, known.begin(), [](double value) { return is_missing(value) ? 0 : 1; });
    if (strata_) return stratum_means(*strata_, target, known, fallback);
    if (!suffice_for_a_model(known)) return stratum_means(group_by(table_, {}), target, known, fallback);
    return CrossFit{table_, clusters_, known, fitting_}.predict(context_, target);
  }

 private:
  [[nodiscard]] bool suffice_for_a_model(const Values& known) const {
    std::vector<bool> holds(clusters_.size());
    for (Row row = 0; row < known.size(); ++row) {
      if (known[row] == 1) holds[clusters_.of_row[row]] = true;
    }
    const std::size_t clusters = std::ranges::count(holds, true);
    return clusters >= fitting_.folds && std::ranges::count(known, 1) >= rows_for_a_model;
  }

  [[nodiscard]] Values stratum_means(const Groups& strata, const Values& target, const Values& known,
                                     double fallback) const {
    const bool in_sample = fitting_.folds == 1;
    const double prior_rows = in_sample ? 0 : 2;
    const Rows folds = assign_folds(clusters_, known, fitting_);
    Values means(target.size());
    for (Row fold = 0; fold < fitting_.folds; ++fold) {
      Tally all;
      std::vector<Tally> tallies(strata.size());
      for (Row row = 0; row < target.size(); ++row) {
        if (known[row] == 0 || (folds[row] == fold && !in_sample)) continue;
        all.add(target[row]);
        tallies[strata.of_row[row]].add(target[row]);
      }
      for (Row row = 0; row < target.size(); ++row) {
        if (folds[row] == fold)
          means[row] = tallies[strata.of_row[row]].mean(all.mean(fallback, 0), prior_rows);
      }
    }
    return means;
  }

  Table table_;
  const Terms& context_;
  Groups clusters_;
  std::optional<Groups> strata_;
  Fitting fitting_;
};

}  // namespace

std::optional<Groups> few_strata(const Table& table, const Terms& context) {
  const std::size_t most = std::max<std::size_t>(table.size() / rows_for_a_stratum, 4);
  for (const std::string& term : context) {
    if (factors_of(table, term).size() > 1) return std::nullopt;
    const auto column = evaluate(table, term);
    if (!has_at_most(column->values, column->is_text() ? most : 10)) return std::nullopt;
  }
  Groups strata = group_by(table, context);
  if (strata.size() > most) return std::nullopt;
  return strata;
}

double least_credible_probability(const DecisionLog& log) {
  return std::min(0.01, 0.02 / log.actions.size());
}

ByAction fit_logging(const DecisionLog& log, const Terms& context, const Fitting& fitting) {
  Fitting shares = fitting;
  if (few_strata(log.table, context)) shares.folds = 1;  // a stratum's own shares balance it exactly
  const Predictor predictor(log.table, context, log.cluster_column, shares);
  ByAction policy = log.by_action();
  Values sums(log.size());
  for (Row action = 0; action < policy.size(); ++action) {
    const bool is_the_rest = action == 1 && policy.size() == 2;
    for (Row row = 0; row < log.size(); ++row) {
      policy[action][row] = is_the_rest ? 1 - sums[row] : log.taken[row] == action ? 1 : 0;
    }
    if (!is_the_rest) policy[action] = predictor.predict(policy[action], 0);
    std::ranges::transform(sums, policy[action], sums.begin(), std::plus());
  }
  for (Values& action : policy) std::ranges::transform(action, sums, action.begin(), std::divides());
  return policy;
}

double under_policy(const ByAction& predictions, const ByAction& policy, Row row) {
  double mean = 0;
  for (Row action = 0; action < policy.size(); ++action)
    mean += policy[action][row] * predictions[action][row];
  return mean;
}

ByAction fit_returns(const DecisionLog& log, const PolicyQuestion& question, const ByAction& policy) {
  std::vector<Rows> rows_by_step(std::ranges::max(log.steps) + 1);
  for (Row row = 0; row < log.size(); ++row) rows_by_step[log.steps[row]].push_back(row);
  const Rows wanted = rows_where(policy.size(), [&](Row action) { return ever_takes(policy, action); });

  ByAction returns = log.by_action();
  std::ranges::reverse(rows_by_step);
  for (const Rows& rows : rows_by_step) {
    Values earned = take(log.rewards, rows);
    Tally overall;
    for (Row i = 0; i < rows.size(); ++i) {
      if (!log.is_last(rows[i])) earned[i] += question.discount * under_policy(returns, policy, rows[i] + 1);
      if (!is_missing(earned[i])) overall.add(earned[i]);
    }
    const Predictor predictor(log.table.take(rows), question.context, log.cluster_column, question.fitting);
    for (const Row action : wanted) {
      Values target = earned;
      for (Row i = 0; i < rows.size(); ++i) {
        if (log.taken[rows[i]] != action) target[i] = missing_value;
      }
      const Values predicted = predictor.predict(target, overall.mean(0, 0));
      for (Row i = 0; i < rows.size(); ++i) returns[action][rows[i]] = predicted[i];
    }
  }
  return returns;
}

}  // namespace elsewise
