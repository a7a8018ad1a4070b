#include "harness/causal/logs/study.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/causal/logs/strata.h"
#include "harness/causal/logs/target.h"
#include "support/error.h"

namespace elsewise {
namespace {

/// A cell of one row cannot show its own variance, so with many such the strata are the units, as pairs are.
bool are_thin(const std::vector<Stratum>& strata) {
  const std::size_t thin = std::ranges::count_if(strata, [](const Stratum& stratum) {
    return stratum.cells[control_arm].rows == 1 || stratum.cells[treated_arm].rows == 1;
  });
  return strata.size() >= 10 && thin * 5 >= strata.size();
}

void choose_clusters(Study& study) {
  const Question& question = study.question;
  study.cluster = question.cluster;
  Terms units;
  if (study.strata && are_thin(tally(study.table, *study.strata))) units = question.covariates;
  if (const auto thin = study.strata ? std::nullopt : thin_categories(study.table, question)) units = {*thin};
  if (study.cluster.empty() && !units.empty()) {
    study.cluster = fmt::to_string(fmt::join(columns_in(study.table, units), "/"));
    study.clusters = group_by(study.table, units);
  } else {
    study.clusters = clusters_of(study.table, study.cluster);
  }
}

/// Rows of averages or totals, once repeated by their counts, would seem to have no noise at all.
void check_not_summaries(const Study& study) {
  if (study.binary || !study.strata) return;
  const auto varies = [](const Stratum& stratum) {
    return stratum.cells[0].squares + stratum.cells[1].squares > 0;
  };
  const auto repeats = [&](Row row) { return study.table.origin(row) == study.table.origin(row + 1); };
  if (std::ranges::any_of(tally(study.table, *study.strata), varies) ||
      rows_where(study.size() - 1, repeats).empty())
    return;
  throw refusal(
      fmt::format("'{}' has one value for each group of counted units, so its noise is unknown",
                  study.question.outcome),
      "If it counts successes, use --trials in place of --count. Averages need the rows behind them.");
}

void check_several_clusters(const Study& study) {
  for (const std::size_t arm : both_arms) {
    const Rows clusters = take(study.clusters.of_row, study.rows_in(arm));
    if (std::ranges::count(clusters, clusters.front()) < std::ssize(clusters)) continue;
    throw refusal(study.cluster.empty()
                      ? fmt::format("the {} arm has one row", arm_names[arm])
                      : fmt::format("every {} row has the same {}", arm_names[arm], study.cluster),
                  "Its effect cannot be told from that unit's own; log more of them.");
  }
}

}  // namespace

Rows Study::rows_in(std::size_t wanted) const {
  return rows_where(size(), [&, &arms = arm()](Row row) { return arms[row] == wanted; });
}

std::optional<std::string> thin_categories(const Table& table, const Question& question) {
  for (const std::string& term : question.covariates) {
    if (factors_of(table, term).size() > 1) continue;
    const auto column = evaluate(table, term);
    if (!column->is_text()) continue;
    const bool many = !has_at_most(column->values, std::max<std::size_t>(10, table.size() / 20));
    if (many || column->name == question.cluster) return term;
  }
  return std::nullopt;
}

void check_both_arms(const Table& table, const Question& question) {
  for (const std::size_t arm : both_arms) {
    if (std::ranges::count(table.column(arm_column).values, arm) > 0) continue;
    throw refusal(fmt::format("the {} arm of '{}' is empty: it has no row with an outcome", arm_names[arm],
                              question.treatment),
                  "An effect needs rows of both arms. Check the filters and the arms' values.");
  }
}

Study make_study(const Table& table, const Question& question, bool exact) {
  check_both_arms(table, question);
  Study study{.question = question, .table = table};
  study.binary = is_binary(study.outcome());
  if (exact) study.strata = group_by(table, question.covariates);
  choose_clusters(study);
  check_several_clusters(study);
  check_not_summaries(study);
  study.parts = group_by(table, question.target ? question.target->terms : Terms());
  if (question.target) {
    study.presence = tilt_to(*question.target, table, study.parts);
  } else {
    study.presence = question.estimand == Estimand::att ? study.arm() : Values(table.size(), 1);
  }
  return study;
}

}  // namespace elsewise
