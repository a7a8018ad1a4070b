#pragma once

#include <optional>

#include "harness/causal/logs/study.h"
#include "harness/causal/models/regression.h"

namespace elsewise {

/// How a study's models are fitted. Weighting and standardization use plain GLMs on all rows, as does any
/// method where a covariate's categories are too thin to be learnt out of fold.
Fitting fitting_for(const Study& study);

struct Propensities {
  Values values;
  std::optional<Regression> model;  // if one logistic fit on all rows gave them
};

/// Each row's chance of treatment: logged, counted in its stratum, or fitted.
Propensities propensities_of(const Study& study);

const Terms& propensity_terms(const Question& question);

struct Weights {
  Values values;  // how many units of the population each row stands for in its own arm
  std::optional<double> propensity_bound;
  std::size_t propensities_clipped = 0;
  std::size_t capped = 0;
};

Weights weights_of(const Study& study, const Values& propensities);

}  // namespace elsewise
