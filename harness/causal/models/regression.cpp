#include "harness/causal/models/regression.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <numeric>

namespace elsewise {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

Eigen::Map<const VectorXd> view(const Values& values) { return {values.data(), std::ssize(values)}; }
Values values_of(const MatrixXd& matrix) { return {matrix.data(), matrix.data() + matrix.size()}; }

/// Calls `visit(start, x)` with the features of each block of rows.
template <class Visit>
void each_matrix(const Design& design, std::span<const Row> rows, Visit visit) {
  each_block(rows, [&](std::size_t start, std::span<const Row> block) {
    Values cells = design.matrix(block);
    visit(start, MatrixXd::Map(cells.data(), block.size(), design.width()));
  });
}

template <class Visit>
void each_standardized(const Design& design, std::span<const Row> rows, const Values& centres,
                       const Values& scales, Visit visit) {
  each_matrix(design, rows, [&](std::size_t start, Eigen::Map<MatrixXd> x) {
    for (Eigen::Index i = 0; i < x.cols(); ++i) x.col(i) = (x.col(i).array() - centres[i]) * scales[i];
    visit(start, x);
  });
}

/// The rows from `first` on of the lower half of x'x.
template <class Precision>
MatrixXd gram_rows(const Eigen::Map<MatrixXd>& x, Eigen::Index first) {
  const Eigen::MatrixX<Precision> cast = x.cast<Precision>();
  const Eigen::Index count = x.cols() - first;
  Eigen::MatrixX<Precision> gram = Eigen::MatrixX<Precision>::Zero(count, x.cols());
  gram.leftCols(first).noalias() = cast.rightCols(count).transpose() * cast.leftCols(first);
  gram.rightCols(count).template selfadjointView<Eigen::Lower>().rankUpdate(
      cast.rightCols(count).transpose());
  return gram.template cast<double>();
}

/// Penalizes all but the intercept. The diagonal grows by a hair, or single precision could leave it
/// indefinite.
void add_ridge(double ridge, const Values& coefficients, MatrixXd& hessian, VectorXd& gradient) {
  const Eigen::Index slopes = gradient.size() - 1;
  hessian.diagonal().tail(slopes).array() = hessian.diagonal().tail(slopes).array() * (1 + 1e-5) + ridge;
  gradient.tail(slopes) -= ridge * view(coefficients).tail(slopes);
}

MatrixXd pseudo_inverse(const MatrixXd& lower) {
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(lower);
  const Eigen::ArrayXd values = solver.eigenvalues();
  const VectorXd inverses = (values > 1e-12 * values.maxCoeff()).select(values.inverse(), 0);
  return solver.eigenvectors() * inverses.asDiagonal() * solver.eigenvectors().transpose();
}

/// Forward selection among the features after the first `fitted`, each judged beside all that are in.
std::vector<std::size_t> admitted(const MatrixXd& hessian, const VectorXd& gradient, Eigen::Index fitted,
                                  Regression::Admission admission) {
  const Eigen::Index offered = gradient.size() - fitted;
  std::vector<std::size_t> features(fitted);
  std::iota(features.begin(), features.end(), 0);
  if (offered == 0) return features;

  const auto shared = hessian.bottomLeftCorner(offered, fitted);
  const MatrixXd explained = hessian.topLeftCorner(fitted, fitted).ldlt().solve(shared.transpose());
  MatrixXd left = hessian.bottomRightCorner(offered, offered) - shared * explained;
  VectorXd pull = gradient.tail(offered) - explained.transpose() * gradient.head(fitted);
  // Single precision cannot tell a feature with less of its own than this from the others.
  const Eigen::ArrayXd least_new = 1e-4 * hessian.diagonal().tail(offered);

  while (features.size() < fitted + admission.room) {
    const Eigen::ArrayXd own = left.diagonal();
    Eigen::Index best = 0;
    if ((own > least_new).select(pull.array().square() / own, 0).maxCoeff(&best) <= admission.least_gain)
      break;
    features.push_back(fitted + best);
    const VectorXd column = left.col(best);
    pull -= column * (pull[best] / own[best]);
    left -= column * column.transpose() / own[best];
  }
  return features;
}

}  // namespace

struct Regression::Newton {
  MatrixXd hessian;
  VectorXd gradient;
};

Regression::Regression(const Design& design, const Values& target, const Rows& rows,
                       RegressionOptions options)
    : link_(options.link), coefficients_(design.width()) {
  standardize(design, rows);
  const bool penalized = options.ridge > 0;
  // Where the classes are separable the likelihood has no maximum, and the fit stops near 0 and 1.
  constexpr int max_steps = 25;
  for (int steps = 0; steps < max_steps; ++steps) {
    anchor_ = coefficients_;
    auto [hessian, gradient] = newton(design, target, rows, 0, penalized);
    hessian_ = values_of(hessian);
    if (penalized) add_ridge(options.ridge, coefficients_, hessian, gradient);
    const VectorXd step =
        penalized ? VectorXd(hessian.ldlt().solve(gradient)) : VectorXd(pseudo_inverse(hessian) * gradient);
    coefficients_ = values_of(view(coefficients_) + step);
    const double moved = std::sqrt(std::abs(step.dot(gradient)) / hessian(0, 0));
    if (link_ == Link::identity || moved < options.tolerance) break;
  }
}

void Regression::standardize(const Design& design, const Rows& rows) {
  Eigen::RowVectorXd origin = Eigen::RowVectorXd::Zero(design.width());
  Eigen::RowVectorXd means = origin;
  Eigen::RowVectorXd squares = origin;
  each_matrix(design, rows, [&](std::size_t start, Eigen::Map<MatrixXd> x) {
    if (start == 0) origin = x.row(0);  // sums of squares are precise only about a typical value
    x.rowwise() -= origin;
    means += x.colwise().sum() / rows.size();
    squares += x.colwise().squaredNorm() / rows.size();
  });
  centres_ = {0};
  scales_ = {1};
  for (std::size_t i = 1; i < design.width(); ++i) {
    const double spread = std::sqrt(squares[i] - means[i] * means[i]);
    centres_.push_back(origin[i] + means[i]);
    scales_.push_back(spread > 1e-12 * std::abs(centres_.back()) ? 1 / spread : 0);
  }
}

Regression::Newton Regression::newton(const Design& design, const Values& target, const Rows& rows,
                                      std::size_t first, bool rough) const {
  Newton sums{MatrixXd::Zero(design.width() - first, design.width()), VectorXd::Zero(design.width())};
  each_standardized(design, rows, centres_, scales_, [&](std::size_t start, Eigen::Map<MatrixXd>& x) {
    const auto means_at = [&](const Values& coefficients) -> VectorXd {
      return (x.leftCols(coefficients.size()) * view(coefficients)).unaryExpr([&](double margin) {
        return mean_at(link_, margin);
      });
    };
    const VectorXd means = means_at(coefficients_);
    sums.gradient += x.transpose() * (view(target)(std::span(rows).subspan(start, x.rows())) - means);
    if (link_ == Link::logistic) {
      const Eigen::ArrayXd chances = first == 0 ? means : means_at(anchor_);
      x.array().colwise() *= (chances * (1 - chances)).sqrt().eval();
    }
    if (first < design.width())
      sums.hessian += rough ? gram_rows<float>(x, first) : gram_rows<double>(x, first);
  });
  return sums;
}

std::vector<std::size_t> Regression::extend(const Design& wider, const Values& target, const Rows& rows,
                                            Admission admission) {
  const auto fitted = std::ssize(coefficients_);
  const auto width = static_cast<Eigen::Index>(wider.width());
  centres_.resize(width, 0);
  scales_.resize(width, 1);
  coefficients_.resize(width, 0);
  auto [new_rows, gradient] = newton(wider, target, rows, fitted, true);
  MatrixXd lower = MatrixXd::Zero(width, width);
  lower.topLeftCorner(fitted, fitted) = MatrixXd::Map(hessian_.data(), fitted, fitted);
  lower.bottomRows(width - fitted) = new_rows;
  const MatrixXd plain = lower.selfadjointView<Eigen::Lower>();
  MatrixXd hessian = plain;
  add_ridge(admission.ridge, coefficients_, hessian, gradient);

  std::vector<std::size_t> kept = admitted(hessian, gradient, fitted, admission);
  const VectorXd step = MatrixXd(hessian(kept, kept)).ldlt().solve(VectorXd(gradient(kept)));
  centres_.resize(kept.size());
  scales_.resize(kept.size());
  coefficients_ = values_of(view(coefficients_).head(kept.size()) + step);
  hessian_ = values_of(plain(kept, kept));
  return kept;
}

Values Regression::margins(const Design& design, std::span<const Row> rows) const {
  Values margins(rows.size());
  each_standardized(design, rows, centres_, scales_, [&](std::size_t start, const Eigen::Map<MatrixXd>& x) {
    VectorXd::Map(&margins[start], x.rows()) = x * view(coefficients_);
  });
  return margins;
}

Values Regression::predict(const Design& design, std::span<const Row> rows) const {
  Values means = margins(design, rows);
  for (double& value : means) value = mean_at(link_, value);
  return means;
}

Values Regression::leverage(const Design& at, const Values& sensitivity, const Design& fitted,
                            const Rows& rows) const {
  const auto width = std::ssize(coefficients_);
  VectorXd gradient = VectorXd::Zero(width);
  each_standardized(at, all_rows(at.size()), centres_, scales_,
                    [&](std::size_t start, const Eigen::Map<MatrixXd>& x) {
                      gradient += x.transpose() * view(sensitivity).segment(start, x.rows());
                    });
  Regression direction = *this;
  direction.coefficients_ =
      values_of(pseudo_inverse(MatrixXd::Map(hessian_.data(), width, width)) * gradient);
  return direction.margins(fitted, rows);
}

}  // namespace elsewise
