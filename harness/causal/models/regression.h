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

  struct Admission {
    double least_gain = 0;
    std::size_t room = 0;
    double ridge = 0;
  };
  /// One more step, on a design with further features after those fitted so far. Up to `room` of them join,
  /// best first, while each takes `least_gain` off the deviance. Gives the features that are then fitted.
  /// They are not standardized, so the ridge holds back most those that few rows have.
  std::vector<std::size_t> extend(const Design& wider, const Values& target, const Rows& rows,
                                  Admission admission);

  /// Predictions for rows of any design with the same features, before and after the link.
  [[nodiscard]] Values margins(const Design& design, std::span<const Row> rows) const;
  [[nodiscard]] Values predict(const Design& design, std::span<const Row> rows) const;

  /// The delta method. A statistic moves by `sensitivity[i]` for each unit of margin at row i of `at`. For
  /// each of `rows` of `fitted`, this gives how far the statistic moves for each unit of that row's residual.
  [[nodiscard]] Values leverage(const Design& at, const Values& sensitivity, const Design& fitted,
                                const Rows& rows) const;

 private:
  struct Newton;
  void standardize(const Design& design, const Rows& rows);
  /// The Hessian has only the rows of the features from `first` on, and is taken at `anchor_`.
  [[nodiscard]] Newton newton(const Design& design, const Values& target, const Rows& rows, std::size_t first,
                              bool rough) const;

  Link link_;
  Values centres_;
  Values scales_;
  Values coefficients_;  // of the standardized features
  Values anchor_;        // what they were before the constructor's last step
  Values hessian_;       // at the anchor, without the ridge
};

}  // namespace elsewise
