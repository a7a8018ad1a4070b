// The Anderson-Rubin confidence set: every effect b for which the instruments do not predict outcome - b *
// treatment. It never divides by the first stage, so it holds however weak that is. It may be an interval,
// two rays or the whole line; with several instruments it may be empty, which says that they contradict each
// other.
#pragma once

#include "harness/causal/instruments/two_stage.h"
#include "harness/causal/interval.h"

namespace elsewise {

/// `robust` allows for unequal variances, clusters and few rows. The other two are the textbook forms.
enum class Errors { robust, hc0, classical };

struct AndersonRubin {
  std::vector<Interval> set;  // in rising order; an end may be infinite
  double p_at_zero = 1;
  double first_stage_f = 0;

  [[nodiscard]] bool is_bounded() const;
};

/// For equations with one regressor, and `fit` of them.
AndersonRubin anderson_rubin(const Equations& equations, const TwoStage& fit, const Groups& clusters,
                             Errors errors, double level);

}  // namespace elsewise
