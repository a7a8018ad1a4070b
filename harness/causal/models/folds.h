#pragma once

#include "harness/causal/models/fitting.h"
#include "harness/causal/table/groups.h"

namespace elsewise {

/// Each row's fold in one of the repeated splits. A cluster stays whole, and each fold gets its share of the
/// rows where `arm` is 1; `arm` may be empty.
Rows assign_folds(const Groups& clusters, const Values& arm, const Fitting& fitting, std::size_t repeat = 0);

/// At most `limit` of the rows, drawn at random and left in order.
Rows subsample(Rows rows, std::size_t limit, std::uint64_t seed);

}  // namespace elsewise
