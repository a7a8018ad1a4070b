#include "harness/causal/logs/response_types.h"

#include <algorithm>

namespace elsewise {
namespace {

constexpr double rounding = 1e-12;

/// Bounds on the share of `whole` that falls in two events of these sizes within it.
Interval in_both(double first, double second, double whole) {
  return {std::max(0.0, first + second - whole), std::max(0.0, std::min(first, second))};
}

std::optional<Interval> as_share(Interval part, double whole) {
  if (whole <= 0) return std::nullopt;
  return Interval{part.low / whole, part.high / whole};
}

}  // namespace

ResponseBounds response_bounds(double treated_rate, double control_rate,
                               std::optional<ObservedShares> observed) {
  const ObservedShares randomized = {
      {{(1 - control_rate) / 2, control_rate / 2}, {(1 - treated_rate) / 2, treated_rate / 2}}};
  const auto [controls, treated] = observed.value_or(randomized);
  const double treated_share = treated[0] + treated[1];
  const double control_share = 1 - treated_share;
  // What each arm's units would have done in the other arm follows from the rates.
  const double treated_fail_untreated = 1 - control_rate - controls[0];
  const double controls_pass_treated = treated_rate - treated[1];
  const auto fits = [](double part, double whole) { return part > -rounding && part < whole + rounding; };
  if (observed &&
      !(fits(treated_fail_untreated, treated_share) && fits(controls_pass_treated, control_share))) {
    return response_bounds(treated_rate, control_rate);
  }

  const Interval helped_treated = in_both(treated[1], treated_fail_untreated, treated_share);
  const Interval helped_controls = in_both(controls[0], controls_pass_treated, control_share);
  const auto types_with = [&](double helped) {
    const double harmed = std::max(0.0, helped - (treated_rate - control_rate));
    return ResponseTypes{treated_rate - helped, helped, harmed, std::max(0.0, 1 - treated_rate - harmed)};
  };
  const auto attribution = [&](Interval among_treated, Interval among_controls) {
    return Attribution{as_share(among_treated, treated[1]), as_share(among_controls, controls[0])};
  };
  ResponseBounds bounds{.least_harm = types_with(helped_treated.low + helped_controls.low),
                        .most_harm = types_with(helped_treated.high + helped_controls.high),
                        .attribution = attribution(helped_treated, helped_controls)};
  if (bounds.least_harm.harmed < rounding) {
    bounds.least_harm.harmed = 0;
    bounds.if_no_harm =
        attribution({helped_treated.low, helped_treated.low}, {helped_controls.low, helped_controls.low});
  }
  return bounds;
}

}  // namespace elsewise
