// Two-stage least squares, on variables from which the covariates have been taken out. Instruments, the ratio
// of two doubly robust scores and proximal regression are all cases of it.
#pragma once

#include "harness/causal/instruments/variables.h"

namespace elsewise {

struct Equations {
  Values outcome;
  Variables regressors;  // the treatment first
  Variables instruments;
  std::size_t absorbed = 0;  // degrees of freedom that the covariates used
};

struct TwoStage {
  Values coefficients;
  // The standard errors of the first coefficient.
  double se = 0;  // allows for unequal variances, clusters and few rows
  double se_hc0 = 0;
  double se_classical = 0;
  Values pull;  // how far a unit of each row's outcome moves it
};

TwoStage two_stage(const Equations& equations, const Groups& clusters);

/// What a sandwich variance is multiplied by, for few rows or clusters.
double small_sample_factor(const Groups& clusters, std::size_t parameters);

/// Below this F, the usual intervals cannot be trusted.
constexpr double strong_f = 10;

/// Cragg and Donald's F: how well the instruments predict the combination of the regressors that they predict
/// worst. With one regressor it is the first-stage F.
double weakest_link(const Variables& regressors, const Variables& instruments, std::size_t absorbed);

}  // namespace elsewise
