#pragma once

#include <optional>

#include "harness/causal/interval.h"

namespace elsewise {

struct TrialResult {
  std::optional<bool> passed;  // absent where the trial broke
  std::optional<double> score;

  /// 1 for a pass and 0 for a failure; a broken trial could have been either.
  [[nodiscard]] Interval possible() const {
    return {passed.value_or(false) ? 1.0 : 0.0, passed.value_or(true) ? 1.0 : 0.0};
  }
};

/// A treated and a control trial with one seed.
struct Pair {
  TrialResult treated;
  TrialResult control;
  int cluster = 0;  // which run they were forked from

  /// What treated minus control could have been.
  [[nodiscard]] Interval possible() const {
    return {treated.possible().low - control.possible().high,
            treated.possible().high - control.possible().low};
  }
};

}  // namespace elsewise
