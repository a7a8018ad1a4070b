#pragma once

#include <vector>

#include "harness/causal/interval.h"
#include "harness/causal/table/groups.h"

namespace elsewise {

struct Spread {
  double se = 0;
  double degrees = 1;  // of freedom; few where a handful of clusters carry the variance
};

/// The sampling error of an estimate whose error is the sum of `influence` over the rows.
Spread spread_of(const Values& influence, const Groups& clusters);

/// How many equal weights would give the same variance: (sum w)^2 / sum w^2.
double effective_size(const Values& weights);

/// How many standard errors an interval reaches to either side.
double normal_reach(double level);
Interval t_interval(double estimate, Spread spread, double level);

/// One independent proportion in a weighted sum.
struct Proportion {
  double coefficient = 0;
  double rate = 0;
  double trials = 0;
};

/// The score interval for the sum: every value that a test would not reject, with variances taken at the
/// likeliest rates that give that value. Unlike the normal interval, it holds when a cell has 0 or 10 of 10.
Interval score_interval(const std::vector<Proportion>& proportions, double level);

}  // namespace elsewise
