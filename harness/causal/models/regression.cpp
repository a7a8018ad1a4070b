#include "harness/causal/models/regression.h"

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <algorithm>

namespace elsewise {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

Eigen::Map<const VectorXd> view(const Values& values) { return {values.data(), std::ssize(values)}; }
Values values_of(const MatrixXd& matrix) { return {matrix.data(), matrix.data() + matrix.size()}; }

/// Calls `visit(start, x)` with the standardized features of each block of rows.
template <class Visit>
void each_block(const Design& design, std::span<const Row> rows, const Values& centres, const Values& scales,
                Visit visit) {
  constexpr std::size_t block_rows = 512;
  MatrixXd x;
  for (std::size_t start = 0; start < rows.size(); start += block_rows) {
    const auto block = rows.subspan(start, std::min(block_rows, rows.size() - start));
    x.resize(block.size(), design.width());
    for (std::size_t feature = 0; feature < design.width(); ++feature) {
      design.fill(feature, block, {x.col(feature).data(), block.size()});
      x.col(feature) = (x.col(feature).array() - centres[feature]) * scales[feature];
    }
    visit(start, x);
  }
}

template <class Precision>
MatrixXd lower_gram(const MatrixXd& x) {
  Eigen::MatrixX<Precision> gram = Eigen::MatrixX<Precision>::Zero(x.cols(), x.cols());
  gram.template selfadjointView<Eigen::Lower>().rankUpdate(x.cast<Precision>().eval().transpose());
  return gram.template cast<double>();
}

MatrixXd pseudo_inverse(const MatrixXd& lower) {
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(lower);
  const Eigen::ArrayXd values = solver.eigenvalues();
  const VectorXd inverses = (values > 1e-12 * values.maxCoeff()).select(values.inverse(), 0);
  return solver.eigenvectors() * inverses.asDiagonal() * solver.eigenvectors().transpose();
}

}  // namespace

Regression::Regression(const Design& design, const Values& target, const Rows& rows,
                       RegressionOptions options)
    : link_(options.link),
      centres_(design.width()),
      scales_(design.width(), 1),
      coefficients_(design.width()) {
  standardize(design, rows);
  improve(design, target, rows, options);
}

void Regression::standardize(const Design& design, const Rows& rows) {
  Values column(rows.size());
  for (std::size_t feature = 1; feature < design.width() && !rows.empty(); ++feature) {
    design.fill(feature, rows, column);
    centres_[feature] = view(column).mean();
    const double spread = std::sqrt((view(column).array() - centres_[feature]).square().mean());
    scales_[feature] = spread > 1e-12 * std::abs(centres_[feature]) ? 1 / spread : 0;
  }
}

void Regression::improve(const Design& design, const Values& target, const Rows& rows,
                         RegressionOptions options) {
  VectorXd penalty = VectorXd::Constant(design.width(), options.ridge);
  penalty[0] = 0;
  VectorXd beta = view(coefficients_);
  // Where the classes are separable the likelihood has no maximum, and the fit stops near 0 and 1.
  constexpr int max_steps = 25;
  for (int steps = 0; steps < max_steps; ++steps) {
    MatrixXd hessian = penalty.asDiagonal();
    VectorXd gradient = -penalty.cwiseProduct(beta);
    each_block(design, rows, centres_, scales_, [&](std::size_t start, MatrixXd& x) {
      const VectorXd means = (x * beta).unaryExpr([&](double margin) { return mean_at(link_, margin); });
      VectorXd residuals(x.rows());
      for (Eigen::Index i = 0; i < x.rows(); ++i) residuals[i] = target[rows[start + i]] - means[i];
      gradient += x.transpose() * residuals;
      const VectorXd roots = means.unaryExpr([&](double mean) { return std::sqrt(slope_at(link_, mean)); });
      x.array().colwise() *= roots.array();
      // A penalized logistic fit stops early anyway, so its Hessian can be had in half the time.
      hessian += link_ == Link::logistic && options.ridge > 0 ? lower_gram<float>(x) : lower_gram<double>(x);
    });
    const MatrixXd inverse = pseudo_inverse(hessian);
    inverse_hessian_ = values_of(inverse);
    const VectorXd step = inverse * gradient;
    beta += step;
    const double moved = std::sqrt(std::abs(step.dot(gradient)) / hessian(0, 0));
    if (link_ == Link::identity || moved < options.tolerance) break;
  }
  coefficients_ = values_of(beta);
}

Values Regression::margins(const Design& design, std::span<const Row> rows) const {
  Values margins(rows.size());
  each_block(design, rows, centres_, scales_, [&](std::size_t start, const MatrixXd& x) {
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
  each_block(at, all_rows(at.size()), centres_, scales_, [&](std::size_t start, const MatrixXd& x) {
    gradient += x.transpose() * view(sensitivity).segment(start, x.rows());
  });
  Regression direction = *this;
  direction.coefficients_ = values_of(MatrixXd::Map(inverse_hessian_.data(), width, width) * gradient);
  return direction.margins(fitted, rows);
}

}  // namespace elsewise
