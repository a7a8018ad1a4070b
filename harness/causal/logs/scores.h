// Every method ends in the same form: for each arm a score in every row, whose sum over the population's
// total presence is that arm's mean, and whose spread is its error. Intervals, segments, target mixes and
// sensitivity are then written once.
#pragma once

#include <array>
#include <optional>

#include "harness/causal/logs/propensity.h"

namespace elsewise {

struct Scores {
  std::array<Values, 2> of_arm;
  std::array<Values, 2> predicted;  // the outcome in each arm, as the method models it
  /// For weighting: each row's further influence on the effect, through the fit of the propensities.
  Values through_propensities;
  /// For the ensemble: how far its trees move each row's score for the effect.
  Values last_step;
  /// For one linear regression: the textbook error, which takes the rows as independent and of equal
  /// variance.
  std::optional<double> se_classical;
};

Scores scores_of(const Study& study, const Propensities& propensities, const Values& weights);

}  // namespace elsewise
