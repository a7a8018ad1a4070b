#include "harness/causal/logs/sensitivity.h"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/tools/toms748_solve.hpp>

#include "harness/causal/logs/inference.h"
#include "harness/causal/logs/strata.h"
#include "harness/causal/models/parallel.h"

namespace elsewise {
namespace {

/// One arm's weighted mean of residuals. A row's weight has a fixed part, for the row itself, and a part for
/// the units of the other arm that it stands for; a confounder can scale only the second.
class TiltedMean {
 public:
  TiltedMean(const Fit& fit, std::size_t arm) : rows_(fit.study.rows_in(arm)) {
    const Values& outcome = fit.study.outcome();
    for (const Row row : rows_) {
      // A cell's own mean would hide the spread of a thin cell, so strata are bounded on their outcomes.
      const double residual = outcome[row] - (fit.study.strata ? 0 : fit.scores.predicted[arm][row]);
      const double fixed = std::min(fit.study.presence[row], fit.weights.values[row]);
      units_.push_back({residual, fixed, fit.weights.values[row] - fixed});
    }
  }

  /// The mean when rows above it are scaled by `tilt` and the rest by its inverse: the largest there is if
  /// `tilt` is over 1, and the smallest if under. Adds each row's influence on it, times `sign`.
  double extreme(double tilt, double sign, Values& influence) const {
    const std::array scales = {1 / tilt, tilt};
    const auto weight = [&](const Unit& unit, double mean) {
      return unit.fixed + unit.free * scales[unit.residual > mean];
    };
    double mean = 0;
    double total = 0;
    // Dinkelbach's iteration, which reaches the exact extreme in a few rounds and needs no sorting.
    constexpr int max_rounds = 50;
    for (int round = 0; round < max_rounds; ++round) {
      double sum = total = 0;
      for (const Unit& unit : units_) {
        sum += weight(unit, mean) * unit.residual;
        total += weight(unit, mean);
      }
      if (std::exchange(mean, sum / total) == sum / total) break;
    }
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      influence[rows_[i]] = sign * weight(units_[i], mean) * (units_[i].residual - mean) / total;
    }
    return mean;
  }

 private:
  struct Unit {
    double residual;
    double fixed;
    double free;
  };
  Rows rows_;
  std::vector<Unit> units_;
};

/// The estimate and the far end of its interval under the worst confounding in one direction.
class WorstCase {
 public:
  WorstCase(const Fit& fit, const Effect& effect)
      : study_(fit.study),
        effect_(effect),
        control_(fit, control_arm),
        treated_(fit, treated_arm),
        untilted_(tilted(1)) {}

  [[nodiscard]] std::pair<double, double> at(double odds_ratio, bool upward) const {
    const auto [difference, se] = tilted(upward ? odds_ratio : 1 / odds_ratio);
    const double bound = effect_.estimate + difference - untilted_.first;
    // The reported interval is stretched as the error grows, so the curve starts from it exactly.
    const double reach = (upward ? effect_.interval.high : effect_.interval.low) - effect_.estimate;
    const double end = bound + reach * (untilted_.second > 0 ? se / untilted_.second : 1);
    return {possible(bound), possible(end)};
  }

 private:
  [[nodiscard]] double possible(double effect) const {
    return study_.binary ? std::clamp(effect, -1.0, 1.0) : effect;
  }

  [[nodiscard]] std::pair<double, double> tilted(double tilt) const {
    Values influence(study_.size());
    const double difference =
        treated_.extreme(tilt, 1, influence) - control_.extreme(1 / tilt, -1, influence);
    return {difference, spread_of(influence, study_.clusters).se};
  }

  const Study& study_;
  const Effect& effect_;
  TiltedMean control_;
  TiltedMean treated_;
  std::pair<double, double> untilted_;
};

/// Where a distance from zero that falls with the odds ratio runs out.
template <class Distance>
std::optional<double> first_zero(Distance distance) {
  double weak = 1;
  if (distance(weak) <= 0) return weak;
  for (const double strong : {1.5, 4.0, Sensitivity::strongest}) {
    if (distance(strong) > 0) {
      weak = strong;
      continue;
    }
    std::uintmax_t steps = 40;
    const auto near = [](double a, double b) { return b - a < 1e-8; };
    return boost::math::tools::toms748_solve(distance, weak, strong, near, steps).second;
  }
  return std::nullopt;
}

}  // namespace

Sensitivity marginal_sensitivity(const Fit& fit, const Effect& effect) {
  constexpr std::array grid = {1.0, 1.1, 1.25, 1.5, 2.0, 3.0, 5.0};
  const WorstCase worst(fit, effect);
  Sensitivity sensitivity{.curve = std::vector<Sensitivity::Point>(grid.size())};
  parallel_for(grid.size(), fit.study.question.fitting.threads, [&](std::size_t i) {
    const auto [low_bound, low_end] = worst.at(grid[i], false);
    const auto [high_bound, high_end] = worst.at(grid[i], true);
    sensitivity.curve[i] = {grid[i], {low_bound, high_bound}, {low_end, high_end}};
  });
  const bool upward = effect.estimate < 0;
  const double sign = upward ? -1 : 1;
  sensitivity.estimate_reaches_zero =
      first_zero([&](double ratio) { return sign * worst.at(ratio, upward).first; });
  sensitivity.interval_reaches_zero =
      first_zero([&](double ratio) { return sign * worst.at(ratio, upward).second; });
  return sensitivity;
}

std::optional<PairSensitivity> pair_sensitivity(const Study& study) {
  if (!study.strata) return std::nullopt;
  PairSensitivity result;
  for (const Stratum& stratum : tally(study.table, *study.strata)) {
    if (stratum.rows() != 2 || stratum.propensity() != 0.5) return std::nullopt;
    result.discordant += stratum.effect() != 0;
    result.treated_higher += stratum.effect() > 0;
  }
  if (result.discordant == 0) return std::nullopt;
  // The upper tail of a binomial is an incomplete beta function of its chance, gamma / (1 + gamma).
  const double agreeing = std::max(result.treated_higher, result.discordant - result.treated_higher);
  const double others = result.discordant - agreeing + 1;
  for (const double gamma : {1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0}) {
    result.p_values.emplace_back(gamma, boost::math::ibeta(agreeing, others, gamma / (1 + gamma)));
  }
  const double chance = boost::math::ibeta_inv(agreeing, others, 1 - study.question.level);
  result.gamma_at_significance = std::max(1.0, chance / (1 - chance));
  return result;
}

}  // namespace elsewise
