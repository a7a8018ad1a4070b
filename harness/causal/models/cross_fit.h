// Out-of-fold predictions, from which doubly robust estimates are built.
//
// The error of such an estimate is the product of what the propensity and the outcome model both miss, so
// underfitting is the danger and noise only costs precision. Trees alone underfit smooth trends. The ensemble
// therefore starts from a GLM and boosts briefly, at a high rate, on what that leaves; a last regression of
// the target on the two out-of-fold parts then shrinks whatever of them was noise.
#pragma once

#include <array>

#include "harness/causal/models/fitting.h"
#include "harness/causal/table/groups.h"
#include "harness/causal/table/terms.h"

namespace elsewise {

struct CrossFit {
  const Table& table;
  const Groups& clusters;  // see clusters_of
  const Values& arm;       // 0 or 1 in each row; folds are stratified by it. `predict` can do without
  Fitting fitting;

  /// The mean of `target` given the terms. A target of 0 and 1 is modelled as a probability. Rows
  /// where it is missing are predicted, but not fitted on.
  [[nodiscard]] Values predict(const Terms& terms, const Values& target) const;
  /// The same with `arm` set to 0 and to 1.
  [[nodiscard]] std::array<Values, 2> predict_in_each_arm(const Terms& terms, const Values& target) const;
};

}  // namespace elsewise
