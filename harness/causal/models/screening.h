// Finds the curves and products that a linear model misses, so that a GLM can fit them without shrinkage.
//
// Trees shrink whatever is faint, and a confounder that is faint in both models is then left in the estimate.
// Here a candidate is judged by its evidence against all targets together, as in the double selection of
// Belloni, Chernozhukov and Hansen: it is kept if it matters to the treatment, to the outcome, or a little to
// both.
#pragma once

#include <vector>

#include "harness/causal/models/ramps.h"

namespace elsewise {

struct Screened {
  Design design;      // the linear one, with the splines and products that were found, and axes
  Terms active;       // the terms that showed any sign of mattering
  Frontier frontier;  // from which the design may grow
};

/// The targets have a value in each of `rows`.
Screened screen(Design linear, const std::vector<const Values*>& targets, const Rows& rows);

}  // namespace elsewise
