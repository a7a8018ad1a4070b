#include "harness/causal/logs/strata.h"

#include <algorithm>

#include "harness/causal/logs/overlap.h"
#include "harness/causal/logs/study.h"

namespace elsewise {

void Cell::add(double outcome) {
  const double before = outcome - mean;
  mean += before / ++rows;
  squares += before * (outcome - mean);
}

std::vector<Stratum> tally(const Table& table, const Groups& groups) {
  const Values& arm = table.column(arm_column).values;
  const Values& outcome = table.column(outcome_column).values;
  std::vector<Stratum> strata(groups.size());
  for (Row row = 0; row < table.size(); ++row)
    strata[groups.of_row[row]].cells[arm[row] == 1].add(outcome[row]);
  return strata;
}

bool suits_strata(const Table& table, const Question& question) {
  constexpr std::size_t most_values = 10;
  constexpr std::size_t rows_a_stratum = 20;
  if (!question.logged_propensity.empty()) return false;
  if (question.covariates.empty()) return true;
  if (question.fitting.learner) return false;
  for (const std::string& term : question.covariates) {
    if (factors_of(table, term).size() > 1) return false;
    const auto column = evaluate(table, term);
    if (column->is_text() && question.covariates.size() == 1) return true;
    if (!column->is_text() && !has_at_most(column->values, most_values)) return false;
  }
  const Groups groups = group_by(table, question.covariates);
  if (groups.size() > std::max<std::size_t>(2, table.size() / rows_a_stratum)) return false;
  // A combination that lacks an arm by chance is bridged by models; one that lacks it by rule must be named.
  const auto strata = tally(table, groups);
  const auto worst = most_surprising_absence(strata, question.estimand);
  return worst == 0 || worst >= surprising_absence || question.covariates.size() == 1;
}

}  // namespace elsewise
