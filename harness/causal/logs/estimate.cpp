#include "harness/causal/logs/estimate.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "harness/causal/logs/doubts.h"
#include "harness/causal/logs/inference.h"
#include "harness/causal/logs/plan.h"
#include "harness/causal/logs/report.h"
#include "harness/causal/table/cell.h"
#include "support/error.h"

namespace elsewise {
namespace {

Effect overall_effect(const Fit& fit) {
  return effect_on(fit, all_rows(fit.study.size()), fit.study.question.level);
}

Effect naive_effect(const Table& table, const Question& question) {
  return overall_effect(fit_scores(table, {.treatment = question.treatment,
                                           .outcome = question.outcome,
                                           .cluster = question.cluster,
                                           .level = question.level}));
}

/// The effect when every missing outcome is at the end of its range that moves the effect one way.
Effect effect_at_worst(const Table& table, const Question& question, Interval range, bool upward) {
  Column filled = table.column(outcome_column);
  const Values& arms = table.column(arm_column).values;
  for (Row row = 0; row < table.size(); ++row) {
    if (is_missing(filled.values[row]))
      filled.values[row] = (arms[row] == 1) == upward ? range.high : range.low;
  }
  try {
    return overall_effect(fit_scores(table.with(std::move(filled)), question));
  } catch (const Error& error) {
    if (error.status() != Status::refused) throw;
    // The rows without an outcome lie where there is no overlap, so nothing narrows the effect.
    const double extreme = upward ? range.width() : -range.width();
    return {.estimate = extreme, .interval = {extreme, extreme}};
  }
}

/// `table` has every row with an arm. A row without one may have any effect at all.
void bound_missing(LogEstimate& result, const Table& table) {
  Missing& missing = result.missing;
  const Study& study = result.fit.study;
  const Values& outcomes = table.column(outcome_column).values;
  const Values& arms = table.column(arm_column).values;
  missing.range = study.binary ? Interval{0, 1} : empty_interval;
  for (Row row = 0; row < table.size(); ++row) {
    missing.outcomes[arms[row] == 1] += is_missing(outcomes[row]);
    missing.range.include(outcomes[row]);
  }
  const bool refit = missing.rows() > missing.treatments;
  const Effect low = refit ? effect_at_worst(table, study.question, missing.range, false) : result.effect;
  const Effect high = refit ? effect_at_worst(table, study.question, missing.range, true) : result.effect;
  const double known = study.question.estimand == Estimand::att ? std::ranges::count(arms, 1) : table.size();
  const double unknown = missing.treatments / (missing.treatments + known);
  const auto widened = [&](double from, double to) {
    return Interval{std::lerp(from, -missing.range.width(), unknown),
                    std::lerp(to, missing.range.width(), unknown)};
  };
  missing.bounds = widened(low.estimate, high.estimate);
  missing.interval = widened(low.interval.low, high.interval.high);
}

std::vector<StratumRow> strata_of(const Study& study) {
  if (!study.strata || study.question.covariates.empty()) return {};
  const auto labels = group_labels(study.table, study.question.covariates, *study.strata);
  std::vector<StratumRow> rows;
  for (const Stratum& stratum : tally(study.table, *study.strata))
    rows.push_back({labels[rows.size()], stratum});
  const double population = std::reduce(study.presence.begin(), study.presence.end());
  for (Row row = 0; row < study.size(); ++row)
    rows[study.strata->of_row[row]].share += study.presence[row] / population;
  return rows;
}

bool has_both_arms(const Study& study, const Rows& rows) {
  constexpr std::size_t fewest_units = 5;
  std::array<Values, 2> units;
  const Values& arms = study.arm();
  for (const Row row : rows) units[arms[row] == 1].push_back(study.clusters.of_row[row]);
  return !has_at_most(units[0], fewest_units - 1) && !has_at_most(units[1], fewest_units - 1);
}

std::vector<Segment> segments_of(const Fit& fit) {
  constexpr std::size_t max_segments = 100;
  const Study& study = fit.study;
  const Question& question = study.question;
  if (question.segment.empty()) return {};
  const Groups groups = group_by(study.table, {question.segment});
  if (groups.size() > max_segments) {
    throw bad_input(
        fmt::format("'{}' makes {} segments; the limit is {}", question.segment, groups.size(), max_segments),
        fmt::format("Put amounts in bands, as in cut({},10,20).", question.segment));
  }
  // Šidák's level, which holds for normal errors however they are correlated.
  const double joint_level = std::pow(question.level, 1.0 / groups.size());
  std::vector<Segment> segments;
  for (const std::string& label : group_labels(study.table, {question.segment}, groups)) {
    const Rows rows =
        rows_where(study.size(), [&](Row row) { return groups.of_row[row] == segments.size(); });
    Segment& segment = segments.emplace_back(Segment{label, rows.size()});
    if (!has_both_arms(study, rows)) continue;
    segment.effect = effect_on(fit, rows, question.level);
    segment.simultaneous = effect_on(fit, rows, joint_level).interval;
  }
  return segments;
}

/// With the treated arm's mean moved by `shift`.
std::optional<EValue> e_value_at(const Study& study, const Effect& effect, double shift) {
  const double reach = normal_reach(study.question.level);
  if (study.binary) {
    const double ratio = (effect.means[treated_arm] + shift) / effect.means[control_arm];
    if (!effect.log_ratio_se || ratio <= 0) return std::nullopt;
    const double factor = std::exp(reach * *effect.log_ratio_se);
    return e_value_of_risk_ratio(ratio, {ratio / factor, ratio * factor});
  }
  Cell all;
  for (const double outcome : study.outcome()) all.add(outcome);
  const double deviation = std::sqrt(all.squares / (all.rows - 1));
  if (deviation == 0) return std::nullopt;
  return e_value_of_difference((effect.estimate + shift) / deviation,
                               reach / normal_reach(0.95) * effect.se / deviation);
}

std::optional<EValue> e_value_of(const Study& study, const Effect& effect) {
  std::optional<EValue> value = e_value_at(study, effect, 0);
  if (!value) return value;
  const double limit_if_learnt = e_value_at(study, effect, effect.remainder).value_or(*value).limit;
  value->limit = effect.interval.contains(0) ? 1 : std::min(value->limit, limit_if_learnt);
  return value;
}

std::optional<ResponseBounds> responses_of(const Study& study, const Effect& effect) {
  if (!study.binary) return std::nullopt;
  // What the log's units showed narrows the bounds, if they are the population.
  std::optional<ObservedShares> observed;
  if (!study.question.target && study.question.estimand == Estimand::ate) {
    const Stratum all = tally(study.table, study.parts).front();
    observed.emplace();
    for (const std::size_t arm : both_arms) {
      const double share = all.cells[arm].rows / all.rows();
      (*observed)[arm] = {share * (1 - all.cells[arm].mean), share * all.cells[arm].mean};
    }
  }
  const auto rate = [&](std::size_t arm) { return std::clamp(effect.means[arm], 0.0, 1.0); };
  return response_bounds(rate(treated_arm), rate(control_arm), observed);
}

}  // namespace

bool LogEstimate::reverses() const {
  const double rounding = 1e-9 * (std::abs(effect.means[0]) + std::abs(effect.means[1]));
  return effect.estimate * naive.estimate < 0 &&
         std::min(std::abs(effect.estimate), std::abs(naive.estimate)) > rounding;
}

Values outcomes_of(const Table& table, const std::string& factor) {
  const auto column = evaluate(table, factor);
  if (column->is_text() && column->levels.size() <= 4 && !looks_numeric(column->levels.front())) {
    throw bad_input(fmt::format("the outcome '{}' holds words: {}", factor, fmt::join(column->levels, ", ")),
                    fmt::format("Say which is a success, as in --outcome 'I({}={})'.", column->name,
                                column->levels.back()));
  }
  static_cast<void>(column->numbers());
  check_magnitudes(*column);
  if (!is_binary(column->values) && has_at_most(column->values, 1)) {
    throw refusal(fmt::format("the outcome '{}' never varies", factor), "Check that it is the right column.");
  }
  return column->values;
}

LogEstimate estimate_from_log(const Table& table, const Question& asked) {
  const Question question = completed(table, asked);
  const Arms arms = arms_of(table, question);
  const Table assigned = table.select(columns_for(table, question))
                             .with({arm_column, arms.of_row})
                             .with({outcome_column, outcomes_of(table, question.outcome)})
                             .take(rows_where(table.size(), [&](Row row) { return arms.of_row[row] >= 0; }));
  const Values& outcomes = assigned.column(outcome_column).values;
  const Table complete =
      assigned.take(rows_where(assigned.size(), [&](Row row) { return !is_missing(outcomes[row]); }));

  LogEstimate result{.fit = fit_scores(complete, question), .arm_labels = arms.labels};
  const Fit& fit = result.fit;
  result.in_other_arms = std::ranges::count(arms.of_row, Arms::neither);
  result.missing.treatments = std::ranges::count_if(arms.of_row, is_missing);
  result.effect = overall_effect(fit);
  result.naive = naive_effect(complete, question);
  result.strata = strata_of(fit.study);
  result.segments = segments_of(fit);
  result.overlap = overlap_of(fit);
  result.balance = balance_of(fit);
  bound_missing(result, assigned);
  result.sensitivity = marginal_sensitivity(fit, result.effect);
  result.pairs = pair_sensitivity(fit.study);
  result.e_value = e_value_of(fit.study, result.effect);
  result.responses = responses_of(fit.study, result.effect);
  result.doubts = doubts_about(result);
  result.receipt = receipt_of(result);
  return result;
}

}  // namespace elsewise
