// Out-of-fold predictions, from which doubly robust estimates are built.
//
// The error of such an estimate is the product of what the propensity and the outcome model both miss, so
// underfitting is the danger, and noise costs only precision. The ensemble is a GLM that starts from the
// curves and products that screening finds and grows from there, and then a few boosted trees on what that
// leaves. The outcome's GLM is never scaled back: one model that is right on average is enough, and noise
// there does the least harm.
#pragma once

#include <array>

#include "harness/causal/models/fitting.h"
#include "harness/causal/table/groups.h"
#include "harness/causal/table/terms.h"

namespace elsewise {

struct Prediction {
  Values means;
  Values last_step;  // what the ensemble's trees found beyond its GLM
};

struct CrossFit {
  const Table& table;
  const Groups& clusters;  // see clusters_of
  const Values& arm;       // 0 or 1 in each row; folds are stratified by it. `predict` can do without
  Fitting fitting;

  /// The mean of `target` given the terms. A target of 0 and 1 is modelled as a probability. Rows
  /// where it is missing are predicted, but not fitted on.
  [[nodiscard]] Values predict(const Terms& terms, const Values& target) const;
  /// The same with `arm` set to 0 and to 1.
  [[nodiscard]] std::array<Prediction, 2> predict_in_each_arm(const Terms& terms, const Values& target) const;
};

}  // namespace elsewise
