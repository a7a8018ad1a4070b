// Who was helped and who was harmed. A log shows each unit in one arm, so these shares are only bounded, as
// by Tian and Pearl. The bounds take the two rates as known.
#pragma once

#include <array>
#include <optional>

#include "harness/causal/interval.h"

namespace elsewise {

/// Shares of the population, by the outcome they would have in each arm.
struct ResponseTypes {
  double always = 0;
  double helped = 0;
  double harmed = 0;
  double never = 0;
};

/// The shares of a population by the arm it had and the outcome it showed, as `[arm][outcome]`.
using ObservedShares = std::array<std::array<double, 2>, 2>;

struct Attribution {
  std::optional<Interval> necessity;    // of treated successes, the share that control would have failed
  std::optional<Interval> sufficiency;  // of control failures, the share that treatment would have saved
};

struct ResponseBounds {
  ResponseTypes least_harm;  // every mixture of these two fits the data equally
  ResponseTypes most_harm;
  Attribution attribution;
  std::optional<Attribution> if_no_harm;  // absent where the data show harm
};

/// Without observed shares, or with ones that the rates contradict, the arms are taken as randomized.
ResponseBounds response_bounds(double treated_rate, double control_rate,
                               std::optional<ObservedShares> observed = {});

}  // namespace elsewise
