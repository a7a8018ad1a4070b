#pragma once

#include "harness/causal/models/fitting.h"
#include "harness/causal/table/groups.h"
#include "harness/causal/table/terms.h"

namespace elsewise {

/// Columns of numbers, each with a value for every row.
using Variables = std::vector<Values>;

/// The terms as numbers, a category as an indicator for each level but its first. Bad input if one has gaps;
/// refused if one never varies.
Variables variables_of(const Table& table, const Terms& terms);

/// Takes out of variables what the covariates predict of them.
class Partialling {
 public:
  /// With the GLM as the learner this is least squares on all rows, as in textbook 2SLS; otherwise
  /// cross-fitting.
  Partialling(const Table& table, const Terms& covariates, const Groups& clusters, const Fitting& fitting);

  [[nodiscard]] Values prediction(const Values& variable) const;
  [[nodiscard]] Values residual(const Values& variable) const;
  /// Refused if nothing is left of one; `what` names them.
  [[nodiscard]] Variables residuals(const Variables& variables, std::string_view what) const;
  /// The degrees of freedom that this uses up.
  [[nodiscard]] std::size_t absorbed() const;

 private:
  [[nodiscard]] bool is_linear() const { return covariates_.empty() || fitting_.learner == Learner::glm; }

  const Table& table_;
  const Terms& covariates_;
  const Groups& clusters_;
  Fitting fitting_;
};

}  // namespace elsewise
