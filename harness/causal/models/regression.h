// Linear and logistic regression by Newton's method, a block of rows at a time. Features are centred and
// scaled inside, and redundant ones are harmless: the Hessian is inverted only where it has rank.
#pragma once

#include <span>

#include "harness/causal/models/design.h"

namespace elsewise {

enum class Link { identity, logistic };

inline Link link_for(const Values& target) { return is_binary(target) ? Link::logistic : Link::identity; }
inline double mean_at(Link link, double margin) {
  return link == Link::logistic ? 1 / (1 + std::exp(-margin)) : margin;
}
/// The derivative of the mean by the margin.
inline double slope_at(Link link, double mean) { return link == Link::logistic ? mean * (1 - mean) : 1; }

struct RegressionOptions {
  Link link = Link::identity;
  double ridge = 0;         // the penalty on each standardized coefficient but the intercept
  double tolerance = 1e-9;  // stop after a step that moves the margins by less, in root mean square
};

class Regression {
 public:
  /// Fits `target`, which has a value for every row of the design, on `rows`.
  Regression(const Design& design, const Values& target, const Rows& rows, RegressionOptions options = {});

  /// Predictions for rows of any design with the same features, before and after the link.
  [[nodiscard]] Values margins(const Design& design, std::span<const Row> rows) const;
  [[nodiscard]] Values predict(const Design& design, std::span<const Row> rows) const;

  /// The delta method. A statistic moves by `sensitivity[i]` for each unit of margin at row i of `at`. For
  /// each of `rows` of `fitted`, this gives how far the statistic moves for each unit of that row's residual.
  [[nodiscard]] Values leverage(const Design& at, const Values& sensitivity, const Design& fitted,
                                const Rows& rows) const;

 private:
  void standardize(const Design& design, const Rows& rows);
  void improve(const Design& design, const Values& target, const Rows& rows, RegressionOptions options);

  Link link_;
  Values centres_;
  Values scales_;
  Values coefficients_;     // of the standardized features
  Values inverse_hessian_;  // likewise
};

}  // namespace elsewise
