#include "harness/causal/logs/scores.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "harness/causal/logs/strata.h"
#include "harness/causal/models/cross_fit.h"
#include "support/error.h"

namespace elsewise {
namespace {

const Terms& outcome_terms(const Question& question) {
  return question.outcome_model.empty() ? question.covariates : question.outcome_model;
}

/// The prediction for everyone, corrected by the weighted residuals of the arm's own rows.
Scores augmented(const Study& study, std::array<Values, 2> predicted, const Values& weights) {
  Scores scores{.of_arm = predicted, .predicted = std::move(predicted)};
  const Values& arms = study.arm();
  const Values& outcome = study.outcome();
  for (Row row = 0; row < study.size(); ++row) {
    for (const std::size_t arm : both_arms) scores.of_arm[arm][row] *= study.presence[row];
    const std::size_t own = arms[row] == 1;
    scores.of_arm[own][row] += weights[row] * (outcome[row] - scores.predicted[own][row]);
  }
  return scores;
}

Scores doubly_robust(const Study& study, const Values& weights) {
  const CrossFit models{study.table, study.clusters, study.arm(), fitting_for(study)};
  auto [control, treated] = models.predict_in_each_arm(outcome_terms(study.question), study.outcome());
  Scores scores = augmented(study, {std::move(control.means), std::move(treated.means)}, weights);
  const Values& arms = study.arm();
  scores.last_step.resize(study.size());
  for (Row row = 0; row < study.size(); ++row) {
    const double own = arms[row] == 1 ? treated.last_step[row] : -control.last_step[row];
    scores.last_step[row] =
        study.presence[row] * (treated.last_step[row] - control.last_step[row]) - weights[row] * own;
  }
  return scores;
}

std::array<Values, 2> cell_means(const Study& study) {
  const auto strata = tally(study.table, *study.strata);
  std::array<Values, 2> means;
  for (const std::size_t arm : both_arms) {
    for (const Row stratum : study.strata->of_row) means[arm].push_back(strata[stratum].cells[arm].mean);
  }
  return means;
}

/// A row's score moves with the logit of its propensity by the odds part of its weight.
Values through_propensities(const Study& study, const Propensities& propensities, const Scores& scores) {
  const Values& arms = study.arm();
  Values sensitivity(study.size());
  for (Row row = 0; row < study.size(); ++row) {
    const std::size_t own = arms[row] == 1;
    const double weighted_residual =
        scores.of_arm[own][row] - study.presence[row] * scores.predicted[own][row];
    const double chance = propensities.values[row];
    const double odds_part =
        study.question.estimand == Estimand::att ? 1 - arms[row] : std::abs(arms[row] - chance);
    sensitivity[row] = -odds_part * weighted_residual;
  }
  const Design design(study.table, propensity_terms(study.question));
  Values influence = propensities.model->leverage(design, sensitivity, design, all_rows(study.size()));
  for (Row row = 0; row < study.size(); ++row) influence[row] *= arms[row] - propensities.values[row];
  return influence;
}

/// Hájek's estimate is the augmented one with a constant for a model; Horvitz and Thompson's has zero.
Scores weighted(const Study& study, const Propensities& propensities, Values weights) {
  std::array<Values, 2> predicted = {Values(study.size()), Values(study.size())};
  const double population = std::reduce(study.presence.begin(), study.presence.end());
  const Values& outcome = study.outcome();
  for (const std::size_t arm : both_arms) {
    if (study.question.weighting == Weighting::horvitz_thompson) break;
    const Rows rows = study.rows_in(arm);
    double total = 0;
    double sum = 0;
    for (const Row row : rows) {
      total += weights[row];
      sum += weights[row] * outcome[row];
    }
    std::ranges::fill(predicted[arm], sum / total);
    for (const Row row : rows) weights[row] *= population / total;
  }
  Scores scores = augmented(study, std::move(predicted), weights);
  const Question& question = study.question;
  if (propensities.model && !question.clip_weights && !question.clip_propensity) {
    scores.through_propensities = through_propensities(study, propensities, scores);
  }
  return scores;
}

double classical_error(const Study& study, const std::array<Values, 2>& leverages, const Values& residuals,
                       double features) {
  double squares = 0;
  double reach = 0;
  for (Row row = 0; row < study.size(); ++row) {
    squares += residuals[row] * residuals[row];
    reach += std::pow(leverages[treated_arm][row] - leverages[control_arm][row], 2);
  }
  return std::sqrt(squares / (study.size() - features) * reach) /
         std::reduce(study.presence.begin(), study.presence.end());
}

/// A fit on few rows for its features leaves residuals too small to show its error.
void check_rows_for(const Design& design, const Rows& rows) {
  constexpr std::size_t rows_a_feature = 3;
  if (rows.size() >= rows_a_feature * design.width()) return;
  throw refusal(
      fmt::format("{} rows are too few for an outcome model with {} features", rows.size(), design.width()),
      "Adjust for less, or use --method aipw.");
}

/// One regression if its terms have the treatment, else one in each arm. The correction sums to zero, and is
/// there to carry the error of the fit.
Scores standardized(const Study& study) {
  const Terms& terms = outcome_terms(study.question);
  const std::string& treatment = study.question.treatment;
  const bool pooled = std::ranges::count(columns_in(study.table, terms), treatment) > 0;
  const auto design_with = [&](const Values& arms) {
    return Design(pooled ? study.table.with({treatment, arms}) : study.table, terms);
  };
  const Design observed = design_with(study.arm());
  const Values& outcome = study.outcome();
  const Link link = link_for(outcome);
  const Rows everyone = all_rows(study.size());

  Scores scores;
  std::array<Values, 2> leverages;
  Values residuals;
  for (const std::size_t arm : both_arms) {
    const Rows rows = pooled ? everyone : study.rows_in(arm);
    check_rows_for(observed, rows);
    const Regression model(observed, outcome, rows, {.link = link});
    const Design set = design_with(Values(study.size(), arm));
    scores.predicted[arm] = model.predict(set, everyone);
    Values sensitivity = study.presence;
    for (const Row row : everyone) {
      scores.of_arm[arm].push_back(study.presence[row] * scores.predicted[arm][row]);
      sensitivity[row] *= slope_at(link, scores.predicted[arm][row]);
    }
    leverages[arm] = model.leverage(set, sensitivity, observed, rows);
    residuals = model.predict(observed, rows);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      residuals[i] = outcome[rows[i]] - residuals[i];
      scores.of_arm[arm][rows[i]] += leverages[arm][i] * residuals[i];
    }
  }
  if (pooled && link == Link::identity)
    scores.se_classical = classical_error(study, leverages, residuals, observed.width());
  return scores;
}

}  // namespace

Scores scores_of(const Study& study, const Propensities& propensities, const Values& weights) {
  const Question& question = study.question;
  const bool clips = question.clip_weights || question.clip_propensity;
  if (question.method == Method::ipw && (!study.strata || clips))
    return weighted(study, propensities, weights);
  if (study.strata) return augmented(study, cell_means(study), weights);
  if (question.method == Method::standardize) return standardized(study);
  return doubly_robust(study, weights);
}

}  // namespace elsewise
