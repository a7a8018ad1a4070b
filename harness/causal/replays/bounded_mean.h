// Inference on the mean of values that lie in a known range, with no other assumption about them. Agents'
// outcomes are often constant or nearly so, which is where methods that estimate a variance claim too much.
#pragma once

#include <map>

#include "harness/causal/interval.h"

namespace elsewise {

/// Independent observations. Only the count of each value is kept, so their order cannot matter.
class BoundedSample {
 public:
  /// `all_in` is the share of the gambler's purse (below) that stakes everything on every observation. It
  /// decides sooner where none ever goes against the bet, and a little later elsewhere.
  explicit BoundedSample(Interval range, double all_in = 0) : range_(range), all_in_(all_in) {}

  void add(double value, int times = 1);
  /// An observation that was lost, and is only known to lie in `possible`. Each bound takes it at its worst.
  void add(Interval possible);

  [[nodiscard]] int size() const { return size_; }

  /// The wealth of a gambler who started with 1 and bet on each observation that the mean is above `mean`
  /// (Waudby-Smith and Ramdas). If it is not, the chance that this ever reaches 1/a is at most a.
  [[nodiscard]] double evidence_above(double mean) const;
  [[nodiscard]] double evidence_below(double mean) const;

  /// Holds at every sample size at once, so one may look after each observation and stop for any reason.
  [[nodiscard]] Interval sequential_interval(double level) const;
  /// Narrower, for a size chosen in advance (Gaffke's bound). On passes and failures it is Clopper-Pearson.
  [[nodiscard]] Interval fixed_interval(double level) const;

 private:
  /// Counts by distance from one end of the range, as a share of its width.
  using Distances = std::map<double, int>;

  [[nodiscard]] Interval between(double above_low, double below_high) const;

  Interval range_;
  double all_in_;
  Distances from_low_;
  Distances from_high_;
  int size_ = 0;
};

}  // namespace elsewise
