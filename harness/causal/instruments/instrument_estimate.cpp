#include "harness/causal/instruments/instrument_estimate.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/causal/logs/inference.h"
#include "support/error.h"

namespace elsewise {
namespace {

constexpr std::ptrdiff_t fewest_rows_a_side = 10;

Values effect_scores(const Scores& scores) {
  Values effects = scores.of_arm[treated_arm];
  std::ranges::transform(effects, scores.of_arm[control_arm], effects.begin(), std::minus());
  return effects;
}

/// The effects of the instrument on the outcome and on the treatment. Their ratio is 2SLS with a constant for
/// the instrument, so one solver serves both forms.
Equations doubly_robust_equations(const Table& table, Question question, const std::string& name,
                                  Encouragement& data) {
  question.treatment = name;
  Fit fit = fit_scores(table.with({arm_column, data.instrument}), question);
  fit.study.table = fit.study.table.with({outcome_column, data.treatment});
  fit.study.binary = true;
  data.weights = fit.weights.values;
  return {.outcome = effect_scores(fit.scores),
          .regressors = {effect_scores(scores_of(fit.study, {fit.propensities}, data.weights))},
          .instruments = {Values(table.size(), 1)}};
}

Equations linear_equations(const Table& table, const Question& question, const Groups& clusters,
                           const Variables& instruments) {
  Fitting fitting = question.fitting;
  fitting.learner = fitting.learner.value_or(Learner::glm);
  const Partialling partialling(table, question.covariates, clusters, fitting);
  return {.outcome = partialling.residual(table.column(outcome_column).values),
          .regressors = partialling.residuals({table.column(dose_column).values}, "the treatment"),
          .instruments = partialling.residuals(instruments, "the instrument"),
          .absorbed = partialling.absorbed()};
}

std::optional<Encouragement> as_encouragement(const Table& table, const Variables& instruments) {
  Values sides = instruments.front();
  if (instruments.size() > 1 || !has_at_most(sides, 2)) return std::nullopt;
  const double high = std::ranges::max(sides);
  for (double& side : sides) side = side == high ? 1 : 0;
  if (std::min(std::ranges::count(sides, 0), std::ranges::count(sides, 1)) < fewest_rows_a_side) {
    throw refusal(fmt::format("one side of the instrument has fewer than {} rows", fewest_rows_a_side),
                  "Log more.");
  }
  const Values& doses = table.column(dose_column).values;
  if (!is_binary(doses)) return std::nullopt;
  return Encouragement{sides, doses, table.column(outcome_column).values, Values(table.size(), 1)};
}

InstrumentFit fit_instruments(const Table& table, const Question& question, const InstrumentQuestion& how) {
  const Groups clusters = clusters_of(table, question.cluster);
  const Variables instruments = variables_of(table, how.instruments);
  auto encouragement = as_encouragement(table, instruments);
  if (how.force_two_stage && !question.covariates.empty()) encouragement.reset();
  const bool doubly_robust = encouragement && !question.covariates.empty();
  const Equations equations =
      doubly_robust ? doubly_robust_equations(table, question, how.instruments.front(), *encouragement)
                    : linear_equations(table, question, clusters, instruments);

  InstrumentFit fit{.method = doubly_robust   ? "the ratio of two doubly robust effects"
                              : encouragement ? "Wald's ratio"
                                              : "two-stage least squares",
                    .stage = two_stage(equations, clusters)};
  fit.robust = anderson_rubin(equations, fit.stage, clusters, Errors::robust, question.level);
  fit.hc0 = anderson_rubin(equations, fit.stage, clusters, Errors::hc0, question.level);
  fit.classical = anderson_rubin(equations, fit.stage, clusters, Errors::classical, question.level);
  if (encouragement) fit.compliance = compliance_of(*encouragement, clusters, question.level);
  for (Row row = 0; doubly_robust && row < table.size(); ++row) {
    fit.stage.pull[row] *= (encouragement->instrument[row] == 1 ? 1 : -1) * encouragement->weights[row];
  }
  fit.is_overidentified = instruments.size() > 1;
  return fit;
}

/// How far the estimate moves if a typical row's outcome changes by 1.
double typical_pull(const Values& pulls) {
  double sum = 0;
  double squares = 0;
  for (const double pull : pulls) {
    sum += std::abs(pull);
    squares += pull * pull;
  }
  return squares / sum;
}

HiddenEffect effect_of(const InstrumentFit& fit, const ConfoundedLog& log) {
  const double estimate = fit.stage.coefficients.front();
  const double z = normal_reach(log.question.level);
  double reach = 0;
  // Instruments that nearly contradict each other leave a narrow set, which is no sign of precision.
  if (fit.is_overidentified) reach = z * fit.stage.se;
  // Nor is a lack of events: as in Wilson's interval, z squared of them may have gone unseen.
  if (is_binary(log.table.column(outcome_column).values))
    reach = std::max(reach, z * z * typical_pull(fit.stage.pull));
  Interval interval{estimate - reach, estimate + reach};
  for (const Interval& piece : fit.robust.set) {
    interval = {std::min(interval.low, piece.low), std::max(interval.high, piece.high)};
  }
  return {estimate, fit.stage.se, interval, fit.stage.pull};
}

/// The cause and the way out, if the instrument cannot be used.
std::optional<std::pair<std::string, std::string>> objection(const InstrumentFit& fit) {
  if (fit.compliance && fit.compliance->is_contradicted) {
    return {
        {"the data contradict the instrument: it changes outcomes more than its change in the treatment can "
         "explain",
         "It acts on the outcome directly, was not assigned at random, or turns some away from the "
         "treatment. "
         "Adjust for what it depends on, or give it as --treatment to get its own effect."}};
  }
  if (fit.robust.set.empty()) {
    return {{"the instruments contradict each other: no one effect fits them all",
             "One is invalid, or they move units with different effects. Use them one at a time."}};
  }
  if (fit.robust.is_bounded()) return std::nullopt;
  return {{fmt::format("the instrument is too weak (first-stage F = {:.2f}) to put limits on the effect",
                       fit.robust.first_stage_f),
           "It may not move the treatment at all. Log more rows, or find a stronger instrument."}};
}

}  // namespace

InstrumentEstimate estimate_by_instrument(const Table& table, const Question& question,
                                          const InstrumentQuestion& how) {
  InstrumentEstimate result{.log = {table, question, how.instruments}, .instruments = how.instruments};
  const ConfoundedLog& log = result.log;
  result.fit = fit_instruments(log.table, log.question, how);
  HiddenAnswer& answer = result.answer;
  answer = {.estimand = result.fit.compliance ? "compliers" : "those the instrument moves",
            .method = result.fit.method};
  if (const auto found = objection(result.fit)) {
    std::tie(answer.refusal, answer.remedy) = *found;
    return result;
  }
  answer.effect = effect_of(result.fit, log);
  answer.with_missing = log.bound_missing(
      [&](const Table& filled) { return effect_of(fit_instruments(filled, log.question, how), log); });
  if (log.missing() > 0 && result.fit.compliance) result.fit.compliance->average_effect.reset();
  return result;
}

}  // namespace elsewise
