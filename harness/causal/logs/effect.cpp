#include "harness/causal/logs/effect.h"

#include <algorithm>

#include "harness/causal/logs/inference.h"
#include "harness/causal/logs/strata.h"

namespace elsewise {
namespace {

Interval hull(Interval a, Interval b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

/// The sums from which an effect on some rows and its errors follow.
class Summary {
 public:
  Summary(const Fit& fit, const Rows& rows)
      : fit_(fit), study_(fit.study), rows_(rows), parts_(study_.parts.size()) {
    for (const Row row : rows) {
      for (Sums* sums : {&whole_, &parts_[study_.parts.of_row[row]]}) {
        sums->presence += study_.presence[row];
        for (const std::size_t arm : both_arms) sums->scores[arm] += fit.scores.of_arm[arm][row];
      }
    }
  }

  [[nodiscard]] double mean(std::size_t arm) const { return whole_.mean(arm); }
  [[nodiscard]] double estimate() const { return whole_.effect(); }

  /// The error of a weighted sum of the two means, with `further` influence added to each row's.
  [[nodiscard]] Spread spread(std::array<double, 2> coefficients, const Values& further = {}) const {
    Values influence(study_.size());
    for (const Row row : rows_) {
      double sum = further.empty() ? 0 : further[row];
      for (const std::size_t arm : both_arms) {
        sum += coefficients[arm] *
               (fit_.scores.of_arm[arm][row] - study_.presence[row] * part_of(row).mean(arm));
      }
      influence[row] = sum / whole_.presence;
    }
    Spread spread = spread_of(influence, study_.clusters);
    spread.se = std::sqrt(spread.se * spread.se + mix_variance(coefficients));
    return spread;
  }

  /// What the models have not learnt cannot be seen, but the way they were moving can. The trees find only a
  /// part of what the GLM leaves, so the rest is put at a multiple of their effect on the estimate.
  [[nodiscard]] double remainder() const {
    constexpr double unlearnt_for_each_learnt = 3;
    if (fit_.scores.last_step.empty()) return 0;
    double moved = 0;
    for (const Row row : rows_) moved += fit_.scores.last_step[row];
    return unlearnt_for_each_learnt * moved / whole_.presence;
  }

  /// The effective number of independent units in each arm.
  [[nodiscard]] std::array<double, 2> effective_units() const {
    std::array<Values, 2> weights = {Values(study_.clusters.size()), Values(study_.clusters.size())};
    const Values& arms = study_.arm();
    for (const Row row : rows_)
      weights[arms[row] == 1][study_.clusters.of_row[row]] += fit_.weights.values[row];
    return {effective_size(weights[0]), effective_size(weights[1])};
  }

  /// Each stratum with its share of the population, and the variance that comes from those being estimated.
  struct Cells {
    std::vector<std::pair<double, Stratum>> strata;
    double between = 0;
  };
  [[nodiscard]] Cells cells() const {
    Cells cells{.strata = decltype(Cells::strata)(study_.strata->size()), .between = mix_variance({-1, 1})};
    const Values& arms = study_.arm();
    const Values& outcome = study_.outcome();
    for (const Row row : rows_) {
      auto& [share, stratum] = cells.strata[study_.strata->of_row[row]];
      share += study_.presence[row] / whole_.presence;
      stratum.cells[arms[row] == 1].add(outcome[row]);
    }
    for (const Row row : rows_) {
      const double departure =
          cells.strata[study_.strata->of_row[row]].second.effect() - part_of(row).effect();
      cells.between += std::pow(departure * study_.presence[row] / whole_.presence, 2);
    }
    std::erase_if(cells.strata, [](const auto& stratum) { return stratum.first == 0; });
    return cells;
  }

 private:
  struct Sums {
    double presence = 0;
    std::array<double, 2> scores{};

    [[nodiscard]] double mean(std::size_t arm) const { return presence > 0 ? scores[arm] / presence : 0; }
    [[nodiscard]] double effect() const { return mean(treated_arm) - mean(control_arm); }
  };

  [[nodiscard]] const Sums& part_of(Row row) const { return parts_[study_.parts.of_row[row]]; }

  /// What a target mix adds when it is known only from a sample.
  [[nodiscard]] double mix_variance(std::array<double, 2> coefficients) const {
    const auto& target = study_.question.target;
    if (!target || !target->sample) return 0;
    double variance = 0;
    for (const Sums& part : parts_) {
      double departure = 0;
      for (const std::size_t arm : both_arms) departure += coefficients[arm] * (part.mean(arm) - mean(arm));
      variance += part.presence / whole_.presence * departure * departure;
    }
    return variance / (target->sample->size() * whole_.presence / study_.size());
  }

  const Fit& fit_;
  const Study& study_;
  const Rows& rows_;
  Sums whole_;
  std::vector<Sums> parts_;
};

Interval interval_for_rates(const Summary::Cells& cells, double estimate, double level) {
  std::vector<Proportion> proportions;
  for (const auto& [share, stratum] : cells.strata) {
    for (const std::size_t arm : both_arms) {
      proportions.push_back(
          {arm == treated_arm ? share : -share, stratum.cells[arm].mean, stratum.cells[arm].rows});
    }
  }
  const Interval within = score_interval(proportions, level);
  const double between = normal_reach(level) * std::sqrt(cells.between);
  return {estimate - std::hypot(estimate - within.low, between),
          estimate + std::hypot(within.high - estimate, between)};
}

/// Welch's rule. A cell of one row is given the variance of all outcomes.
Spread spread_for_means(const Summary::Cells& cells, const Values& outcomes) {
  Cell all;
  for (const double outcome : outcomes) all.add(outcome);
  double variance = cells.between;
  double uncertainty = 0;
  for (const auto& [share, stratum] : cells.strata) {
    for (const Cell& cell : stratum.cells) {
      const Cell& source = cell.rows > 1 ? cell : all;
      const double term = share * share * source.squares / (source.rows - 1) / cell.rows;
      variance += term;
      uncertainty += term * term / (source.rows - 1);
    }
  }
  return {std::sqrt(variance), uncertainty > 0 ? std::min(variance * variance / uncertainty, all.rows) : 1};
}

/// The sandwich variance is too small, and itself noisy, when an arm rests on few effective units. With few
/// successes or failures among them it says nothing at all, and the score interval takes over.
Interval interval_for_scores(const Summary& summary, Spread spread, bool binary, double level) {
  const auto units = summary.effective_units();
  const double fewest = std::max(2.0, std::ranges::min(units));
  spread = {spread.se * std::sqrt(fewest / (fewest - 1)), std::min(spread.degrees, fewest - 1)};
  const Interval interval = t_interval(summary.estimate(), spread, level);
  std::vector<Proportion> rates;
  bool rare = false;
  for (const std::size_t arm : both_arms) {
    const double rate = std::clamp(summary.mean(arm), 0.0, 1.0);
    rates.push_back({arm == treated_arm ? 1.0 : -1.0, rate, units[arm]});
    const double rarer = std::min(rate, 1 - rate);
    rare = rare || (rarer < 0.1 && rarer * units[arm] < 10);
  }
  return binary && rare ? hull(interval, score_interval(rates, level)) : interval;
}

}  // namespace

Effect effect_on(const Fit& fit, const Rows& rows, double level) {
  const Study& study = fit.study;
  const Summary summary(fit, rows);
  const Spread spread = summary.spread({-1, 1});
  Effect effect{.estimate = summary.estimate(), .se = spread.se, .means = {summary.mean(0), summary.mean(1)}};
  for (const double arm : take(study.arm(), rows)) ++effect.rows[arm == 1];

  const bool clips = fit.weights.capped + fit.weights.propensities_clipped > 0;
  if (!study.strata || clips || !study.cluster.empty()) {
    effect.interval = interval_for_scores(summary, spread, study.binary, level);
  } else if (study.binary) {
    effect.interval = interval_for_rates(summary.cells(), effect.estimate, level);
  } else {
    const Spread welch = spread_for_means(summary.cells(), take(study.outcome(), rows));
    effect.se = welch.se;
    effect.interval = t_interval(effect.estimate, welch, level);
  }
  // Clusters that happen to agree are no proof that there is no noise.
  if (study.strata && !clips && !study.cluster.empty() && study.binary) {
    effect.interval = hull(effect.interval, interval_for_rates(summary.cells(), effect.estimate, level));
  }
  effect.remainder = summary.remainder();
  (effect.remainder < 0 ? effect.interval.low : effect.interval.high) += effect.remainder;
  if (study.binary)
    effect.interval = {std::clamp(effect.interval.low, -1.0, 1.0),
                       std::clamp(effect.interval.high, -1.0, 1.0)};

  const double reach = normal_reach(level) * effect.se;
  effect.normal_interval = {effect.estimate - reach, effect.estimate + reach};
  if (!fit.scores.through_propensities.empty())
    effect.se_stacked = summary.spread({-1, 1}, fit.scores.through_propensities).se;
  if (std::ranges::min(effect.means) > 0)
    effect.log_ratio_se = summary.spread({-1 / effect.means[0], 1 / effect.means[1]}).se;
  return effect;
}

}  // namespace elsewise
