// The only way that a step comes to be blamed: pairs of trials on fresh seeds, with the step and without it.
//
// An inquiry has 5% of error to spend. Its j-th contrast gets 1/(j(j+1)) of that before seeing any data, and
// tests by betting, which may be checked after every pair. So the chance of blaming any innocent step is at
// most 5%, however many steps are tried and however the search came upon them.
#pragma once

#include "harness/causal/replays/bounded_mean.h"
#include "harness/experiment/blame/reruns.h"

namespace elsewise::blame {

inline constexpr double total_error = 0.05;

/// Differences of failure between paired trials, with a bet suited to a step that never helps.
BoundedSample failure_differences();
/// 1 where only `with` failed, -1 where only `without` did, and whatever is possible where one broke.
Interval failure_difference(const Tried& with, const Tried& without);

struct Arms {
  Setup with;
  Setup without;
  bool by_action = false;  // whether to disregard wording when asking if a rerun did the step as recorded
};

class Contrast {
 public:
  /// `rank` counts the inquiry's contrasts from 1.
  Contrast(Arms arms, int rank);

  /// Runs a few more pairs.
  void advance(Reruns& reruns);

  /// Whether the rise is shown to be above zero, and seems to be at least `min_effect`.
  [[nodiscard]] bool confirms(double min_effect) const;
  [[nodiscard]] bool rules_out(double rise) const {
    return differences_.evidence_below(rise) >= 1 / total_error;
  }

  [[nodiscard]] int pairs() const { return differences_.size(); }
  [[nodiscard]] double estimate() const;
  [[nodiscard]] double level() const { return 1 - 2 * error_; }
  [[nodiscard]] Interval interval() const { return differences_.sequential_interval(level()); }
  /// A rough count of the further pairs that confirmation would take, if the rise is this large.
  [[nodiscard]] double pairs_to_go(double rise) const;

  /// Each arm's trials, pair by pair.
  [[nodiscard]] const Trials& with() const { return with_; }
  [[nodiscard]] const Trials& without() const { return without_; }

 private:
  [[nodiscard]] bool redid_the_step(const Reruns& reruns, const Tried& tried) const;

  Arms arms_;
  double error_;
  BoundedSample differences_ = failure_differences();
  Trials with_;
  Trials without_;
};

}  // namespace elsewise::blame
