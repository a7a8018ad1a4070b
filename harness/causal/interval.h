#pragma once

#include <cmath>

namespace elsewise {

struct Interval {
  double low = 0;
  double high = 0;

  [[nodiscard]] bool contains(double value) const { return low <= value && value <= high; }
  [[nodiscard]] double width() const { return high - low; }
  /// Stretches to a value, unless that is missing.
  void include(double value) { *this = {std::fmin(low, value), std::fmax(high, value)}; }
};

/// Holds no value, and so becomes the range of those that it is made to include.
constexpr Interval empty_interval{HUGE_VAL, -HUGE_VAL};

/// In JSON an interval is its two ends, and one that is infinite is null.
template <class Json>
void to_json(Json& json, const Interval& interval) {
  json = {interval.low, interval.high};
}

}  // namespace elsewise
