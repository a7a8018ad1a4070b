#pragma once

#include <array>
#include <optional>

#include "harness/causal/interval.h"
#include "harness/causal/logs/fit.h"

namespace elsewise {

struct Effect {
  double estimate = 0;  // treated minus control
  double se = 0;
  Interval interval;  // wider than the normal one where cells are sparse, or weights or clusters few
  Interval normal_interval;
  /// How far better models might yet move the estimate. `interval` reaches that much further to that side.
  double remainder = 0;
  std::array<double, 2> means{};
  std::array<std::size_t, 2> rows{};
  std::optional<double> se_stacked;    // for weighting, allowing for the fit of the propensities
  std::optional<double> log_ratio_se;  // of the ratio of the means, where both are above zero
};

/// The effect in the population that these rows stand for. They must have both arms.
Effect effect_on(const Fit& fit, const Rows& rows, double level);

}  // namespace elsewise
