#include "harness/causal/logs/doubts.h"

#include <fmt/format.h>

#include "harness/causal/logs/wording.h"
#include "support/error.h"

namespace elsewise {
namespace {

/// Weighting and standardization rest on one model that is linear in the covariates.
std::optional<std::string> straight_lines(const LogEstimate& result) {
  const Study& study = result.fit.study;
  Question flexible = study.question;
  const bool weights_are_known = flexible.method == Method::ipw && !flexible.logged_propensity.empty();
  if (study.strata || flexible.method == Method::aipw || flexible.fitting.learner || weights_are_known) {
    return std::nullopt;
  }
  flexible.method = Method::aipw;
  flexible.trim.reset();  // the study's rows are trimmed already
  const Fit fit = fit_scores(study.table, flexible);
  const Effect other = effect_on(fit, all_rows(fit.study.size()), flexible.level);
  const Effect& own = result.effect;
  if (own.interval.contains(other.estimate)) return std::nullopt;
  const Scale scale(result);
  const std::string finding = fmt::format("models linear in the covariates give {}, but flexible ones {}",
                                          scale.difference(own.estimate), scale.difference(other.estimate));
  if (std::abs(own.estimate - other.estimate) > 3 * std::hypot(own.se, other.se)) {
    throw refusal(finding, "Use --method aipw, or add --learner glm to have the linear answer all the same.");
  }
  return fmt::format("Here {}; prefer --method aipw.", finding);
}

std::optional<std::string> copy_of_outcome(const LogEstimate& result) {
  const Study& study = result.fit.study;
  if (!study.binary) return std::nullopt;
  const Stratum all = tally(study.table, group_by(study.table, {})).front();
  const double successes = all.cells[0].rows * all.cells[0].mean + all.cells[1].rows * all.cells[1].mean;
  const double rarer = std::min(successes, all.rows() - successes);
  const Values& outcome = study.outcome();
  for (const std::string& name : columns_in(study.table, study.question.covariates)) {
    const Values& values = study.table.column(name).values;
    if (!is_binary(values)) continue;
    const auto same = static_cast<double>(
        rows_where(study.size(), [&](Row row) { return values[row] == outcome[row]; }).size());
    if (std::min(same, all.rows() - same) >= rarer / 10) continue;
    return fmt::format(
        "The covariate {} all but copies the outcome; if it was measured after treatment, it hides the "
        "effect.",
        name);
  }
  return std::nullopt;
}

std::optional<std::string> missing_rows(const LogEstimate& result) {
  if (!result.missing.interval.contains(0) || result.effect.interval.contains(0)) return std::nullopt;
  return "The rows without an outcome or a treatment could alone undo the finding.";
}

}  // namespace

std::vector<std::string> doubts_about(const LogEstimate& result) {
  std::vector<std::string> doubts;
  for (const auto check : {straight_lines, copy_of_outcome, missing_rows}) {
    if (auto doubt = check(result)) doubts.push_back(std::move(*doubt));
  }
  return doubts;
}

}  // namespace elsewise
