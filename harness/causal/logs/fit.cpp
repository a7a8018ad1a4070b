#include "harness/causal/logs/fit.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/causal/logs/overlap.h"
#include "harness/causal/logs/target.h"
#include "support/error.h"

namespace elsewise {
namespace {

Table without(const Table& table, const Gap& gap) {
  return table.take(
      rows_where(table.size(), [&](Row row) { return !std::ranges::binary_search(gap.rows, row); }));
}

bool leaves_both_arms(const Table& table, const Gap& gap) {
  return !has_at_most(without(table.select({arm_column}), gap).column(arm_column).values, 1);
}

Error no_overlap(const Table& table, const Gap& gap, const std::string& option) {
  const std::string way_out = leaves_both_arms(table, gap)
                                  ? fmt::format(
                                        "Log both arms there, or add {} to leave such rows out ({} of {} "
                                        "here). The effect is then for the rest, a different population.",
                                        option, gap.rows.size(), table.size())
                                  : "The covariates decide the treatment. Log both arms, or drop any "
                                    "covariate that is not a common cause.";
  return refusal("no overlap: " + gap.description,
                 "No row shows what those would have done otherwise. " + way_out);
}

Table with_overlap(Table table, const Question& question, bool exact) {
  if (!question.logged_propensity.empty()) return table;
  while (const auto gap = gap_in_covariates(table, question, exact)) {
    if (!question.overlap_only || !leaves_both_arms(table, *gap))
      throw no_overlap(table, *gap, "--overlap-only");
    table = without(table, *gap);
  }
  return table;
}

void trim(Fit& fit, Propensities& propensities, double margin) {
  const Question& question = fit.study.question;
  const Rows kept = rows_where(fit.study.size(), [&](Row row) {
    const double chance = propensities.values[row];
    return chance <= 1 - margin && (chance >= margin || question.estimand == Estimand::att);
  });
  fit.trimmed = fit.study.size() - kept.size();
  if (fit.trimmed == 0) return;
  if (kept.empty()) {
    throw refusal(fmt::format("no row has a propensity from {:g} to {:g}", margin, 1 - margin), "Trim less.");
  }
  fit.study = make_study(fit.study.table.take(kept), question, fit.study.strata.has_value());
  propensities = {take(propensities.values, kept)};
}

std::optional<Gap> gap_in_logged(const Study& study, const Values& chances) {
  const bool needs_treated = study.question.estimand == Estimand::ate;
  Rows rows = rows_where(study.size(),
                         [&](Row row) { return chances[row] == 1 || (chances[row] == 0 && needs_treated); });
  if (rows.empty()) return std::nullopt;
  return Gap{
      fmt::format("the logged propensity is {} in row {}", chances[rows[0]], study.table.origin(rows[0])),
      rows};
}

void check_propensities(const Study& study, const Values& chances) {
  if (study.strata) return;
  const bool logged = !study.question.logged_propensity.empty();
  if (const auto gap = logged ? gap_in_logged(study, chances) : gap_in_propensities(study, chances)) {
    const double tried = study.question.trim.value_or(0);
    throw no_overlap(study.table, *gap, fmt::format("--trim {:g}", tried < 0.05 ? 0.05 : (tried + 0.5) / 2));
  }
}

}  // namespace

Fit fit_scores(Table table, const Question& question) {
  if (question.target) table = within_target(*question.target, table);
  check_both_arms(table, question);
  const std::size_t offered = table.size();
  const bool exact = suits_strata(table, question);
  Fit fit{.study = make_study(with_overlap(std::move(table), question, exact), question, exact)};
  fit.without_overlap = offered - fit.study.size();

  Propensities propensities = propensities_of(fit.study);
  if (question.trim) trim(fit, propensities, *question.trim);
  check_propensities(fit.study, propensities.values);
  fit.weights = weights_of(fit.study, propensities.values);
  fit.scores = scores_of(fit.study, propensities, fit.weights.values);
  fit.propensities = std::move(propensities.values);
  return fit;
}

}  // namespace elsewise
