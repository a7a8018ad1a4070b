// A GLM that grows for as long as the rows show something that it lacks.
//
// The sampling error of an effect falls as the log grows, or as the covariates explain more of the outcome. A
// model of fixed size keeps its bias meanwhile, until the interval misses. So, as in Friedman's adaptive
// regression splines, each round multiplies features by ramps and admits the products that matter. They are
// refitted together and hardly shrunk, which leaves noise where boosting would leave bias.
#pragma once

#include "harness/causal/models/ramps.h"

namespace elsewise {

struct Grown {
  Design design;  // the first one, and then the features that grew on it
  Regression regression;
  Values margins;  // of the rows that it was fitted on
};

Grown grow(const Design& design, Frontier frontier, const Values& target, const Rows& rows, Link link);

}  // namespace elsewise
