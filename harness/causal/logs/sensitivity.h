// How strong a confounder that was not logged would have to be. The three answers are on three scales and
// must not be compared with each other.
#pragma once

#include <optional>
#include <vector>

#include "harness/causal/logs/effect.h"

namespace elsewise {

/// The marginal sensitivity model: each unit's true odds of treatment lie within a factor `odds_ratio` of the
/// odds that the covariates give.
struct Sensitivity {
  static constexpr double strongest = 100;

  struct Point {
    double odds_ratio = 1;
    Interval bounds;    // on the estimate
    Interval interval;  // with sampling error
  };
  std::vector<Point> curve;
  /// The smallest odds ratios at which zero is reached; absent beyond `strongest`.
  std::optional<double> estimate_reaches_zero;
  std::optional<double> interval_reaches_zero;
};

Sensitivity marginal_sensitivity(const Fit& fit, const Effect& effect);

/// Rosenbaum's bound for matched pairs: within a pair, the odds of treatment differ by at most `gamma`.
struct PairSensitivity {
  std::size_t discordant = 0;
  std::size_t treated_higher = 0;
  std::vector<std::pair<double, double>> p_values;  // by gamma, the largest one-sided p of the sign test
  double gamma_at_significance = 1;                 // where that reaches one minus the level
};

/// Absent unless the study's strata are pairs.
std::optional<PairSensitivity> pair_sensitivity(const Study& study);

}  // namespace elsewise
