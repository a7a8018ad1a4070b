#include "harness/causal/logs/propensity.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/causal/logs/strata.h"
#include "harness/causal/models/cross_fit.h"
#include "support/error.h"

namespace elsewise {
namespace {

/// Catches the commonest mix-up: a log of the chance of whichever arm was taken.
void check_calibrated(const Study& study, const Column& logged, bool high) {
  Cell stated;
  Cell seen;
  double variance = 0;
  for (const Row row :
       rows_where(study.size(), [&](Row row) { return (logged.values[row] > 0.5) == high; })) {
    stated.add(logged.values[row]);
    variance += logged.values[row] * (1 - logged.values[row]);
    seen.add(study.arm()[row]);
  }
  const double miss = std::abs(seen.mean - stated.mean);
  if (miss < 0.05 || miss * seen.rows < 6 * std::sqrt(variance)) return;
  throw refusal(fmt::format("column '{}' is not the chance of treatment: of {} rows where it averages "
                            "{:.2f}, a share of {:.2f} was treated",
                            logged.name, seen.rows, stated.mean, seen.mean),
                "Give the chance of the treated arm in every row, or drop --propensity to have it fitted.");
}

Values logged_propensities(const Study& study) {
  const Column& logged = study.table.column(study.question.logged_propensity);
  const Values& chances = logged.numbers();
  for (Row row = 0; row < study.size(); ++row) {
    if (chances[row] >= 0 && chances[row] <= 1) continue;
    throw bad_input(fmt::format("column '{}' must hold chances from 0 to 1, but row {} holds {}", logged.name,
                                study.table.origin(row), logged.spell(chances[row])));
  }
  for (const bool high : {false, true}) check_calibrated(study, logged, high);
  return chances;
}

void check_enough_to_fit(const Study& study) {
  constexpr std::size_t fewest_rows = 10;
  constexpr std::size_t fewest_clusters = 5;
  for (const std::size_t arm : both_arms) {
    const Rows clusters = take(study.clusters.of_row, study.rows_in(arm));
    const bool few_rows = clusters.size() < fewest_rows;
    if (!few_rows && !has_at_most({clusters.begin(), clusters.end()}, fewest_clusters - 1)) continue;
    throw refusal(fmt::format("the {} arm has fewer than {} {}, too few to fit models on", arm_names[arm],
                              few_rows ? fewest_rows : fewest_clusters,
                              few_rows ? "rows" : "values of " + study.cluster),
                  "Log more, or adjust for one covariate in a few categories, as in cut(tokens,500).");
  }
}

/// Bounds the noise of fitted weights. It falls as the log grows, and with the rarer arm's share, so that the
/// bias which clipping brings stays below the sampling error.
std::optional<double> default_bound(const Study& study) {
  if (study.strata || !study.question.logged_propensity.empty()) return std::nullopt;
  if (study.question.method != Method::aipw && fitting_for(study).learner == Learner::glm)
    return std::nullopt;
  const auto rows = static_cast<double>(study.size());
  const double treated = std::ranges::count(study.arm(), 1) / rows;
  const double rarer = std::min(treated, 1 - treated);
  // The ensemble's propensities are sharp. With the other learners the customary 0.01 is the most.
  const double most = fitting_for(study).learner == Learner::ensemble ? 0.04 : 0.01;
  return std::min({most, 3 / std::sqrt(rows), rarer / 10});
}

}  // namespace

Fitting fitting_for(const Study& study) {
  const Question& question = study.question;
  Fitting fitting = question.fitting;
  const bool thin = thin_categories(study.table, question).has_value();
  const bool doubly_robust = question.method == Method::aipw;
  if (thin) fitting.learner = Learner::glm;
  if (!fitting.learner) fitting.learner = doubly_robust ? Learner::ensemble : Learner::glm;
  if (thin || (!doubly_robust && fitting.learner == Learner::glm)) fitting.folds = 1;
  return fitting;
}

const Terms& propensity_terms(const Question& question) {
  return question.propensity_model.empty() ? question.covariates : question.propensity_model;
}

Propensities propensities_of(const Study& study) {
  if (study.strata) {
    Values shares;
    for (const Stratum& stratum : tally(study.table, *study.strata)) shares.push_back(stratum.propensity());
    return {take(shares, study.strata->of_row)};
  }
  check_enough_to_fit(study);
  if (!study.question.logged_propensity.empty()) return {logged_propensities(study)};
  const Terms& terms = propensity_terms(study.question);
  const Fitting fitting = fitting_for(study);
  if (fitting.folds > 1)
    return {CrossFit{study.table, study.clusters, study.arm(), fitting}.predict(terms, study.arm())};
  const Design design(study.table, terms);
  const Rows rows = all_rows(study.size());
  const Regression model(design, study.arm(), rows, {.link = Link::logistic});
  return {model.predict(design, rows), model};
}

Weights weights_of(const Study& study, const Values& propensities) {
  const Question& question = study.question;
  Weights weights{
      .values = Values(study.size()),
      .propensity_bound = question.clip_propensity ? question.clip_propensity : default_bound(study)};
  const double bound = weights.propensity_bound.value_or(0);
  const double cap = question.clip_weights.value_or(HUGE_VAL);
  const Values& arm = study.arm();
  for (Row row = 0; row < study.size(); ++row) {
    const double chance = std::clamp(propensities[row], bound, 1 - bound);
    weights.propensities_clipped += chance != propensities[row];
    const double population = question.estimand == Estimand::att ? chance : study.presence[row];
    const double weight = population / (arm[row] == 1 ? chance : 1 - chance);
    if (!std::isfinite(weight)) {
      throw refusal(fmt::format("row {} is in an arm that its propensity rules out", study.table.origin(row)),
                    "Correct the propensity, or leave such rows out with --trim 0.01.");
    }
    weights.capped += weight > cap;
    weights.values[row] = std::min(weight, cap);
  }
  return weights;
}

}  // namespace elsewise
