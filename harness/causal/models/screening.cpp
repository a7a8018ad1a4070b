#include "harness/causal/models/screening.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <boost/math/distributions/chi_squared.hpp>
#include <map>
#include <numeric>
#include <set>

#include "harness/causal/models/axes.h"
#include "harness/causal/models/quantiles.h"

namespace elsewise {
namespace {

using Eigen::Index;
using Eigen::MatrixXf;
using Eigen::VectorXf;

// The tests are lenient: a needless feature costs a little precision, and a missed one bias.
constexpr double level_for_curves = 0.1;
constexpr double level_for_products = 0.01;
constexpr double level_for_trends = 0.01;
constexpr double level_for_trees_on_products = 1e-4;
constexpr std::size_t bins = 6;
constexpr Index max_paired_features = 100;
constexpr Index few_features = 10;
constexpr std::size_t max_axes = 60;

double p_value(double chi_squared, double degrees) {
  if (degrees < 1 || !std::isfinite(chi_squared)) return 1;
  return cdf(complement(boost::math::chi_squared(degrees), chi_squared));
}

MatrixXf gram(const MatrixXf& x) {
  MatrixXf lower = MatrixXf::Zero(x.cols(), x.cols());
  lower.selfadjointView<Eigen::Lower>().rankUpdate(x.transpose());
  return lower;
}

/// With mean 0 and, unless constant, variance 1.
VectorXf standardized(const Values& values) {
  Eigen::ArrayXd centred = Eigen::ArrayXd::Map(values.data(), std::ssize(values));
  centred -= centred.mean();
  const double spread = std::sqrt(centred.square().mean());
  return (centred * (spread > 0 ? 1 / spread : 0)).cast<float>();
}

std::size_t bin_in(const Values& edges, double value) {
  std::size_t bin = 0;
  for (std::size_t edge = 1; edge + 1 < edges.size(); ++edge) bin += value >= edges[edge];
  return bin;
}

class Screen {
 public:
  Screen(Design linear, const std::vector<const Values*>& targets, const Rows& rows)
      : design_(std::move(linear)),
        rows_(rows),
        x_(rows.size(), design_.width() - 1),
        residuals_(rows.size(), targets.size()) {
    for (Index i = 0; i < x_.cols(); ++i) x_.col(i) = standardized(values_of(i));
    for (Index i = 0; i < residuals_.cols(); ++i) residuals_.col(i) = standardized(take(*targets[i], rows));
    remove_trends();
    for (Index i = 0; i < x_.cols(); ++i) look_for_curve(i);
    look_for_products();
  }

  Screened result() && {
    Frontier frontier = add_frontier();
    return {std::move(design_), {active_.begin(), active_.end()}, std::move(frontier)};
  }

 private:
  [[nodiscard]] Values values_of(Index column) const {
    Values values(rows_.size());
    design_.fill(column + 1, rows_, values);
    return values;
  }

  void activate(Index column) { active_.insert(design_.term(column + 1)); }

  void rescale_residuals() {
    for (auto residuals : residuals_.colwise()) residuals = residuals.normalized() * std::sqrt(rows_.size());
  }

  void remove_trends() {
    MatrixXf moments = gram(x_);
    moments.diagonal().array() += 1e-3F * rows_.size();
    const MatrixXf slopes = moments.ldlt().solve(x_.transpose() * residuals_);
    const MatrixXf targets = residuals_;
    residuals_ -= x_ * slopes;
    rescale_residuals();
    const Eigen::ArrayXXf marginal = (x_.transpose() * targets).array().square() / rows_.size();
    for (Index i = 0; i < x_.cols(); ++i) {
      if (p_value(marginal.row(i).sum(), residuals_.cols()) < level_for_trends) activate(i);
    }
  }

  /// Tests the residuals' means in bins of one feature, and takes them out if they differ. The feature then
  /// loses its extremes, so that no outlier can carry a product.
  void look_for_curve(Index column) {
    Values values = values_of(column);
    const Quantiles quantiles(values, 2000);
    const Values edges = quantiles.edges(bins);
    const bool continuous = edges.size() > 2;
    const Interval range =
        continuous ? Interval{quantiles.at(0.01), quantiles.at(0.99)} : Design::Piece().range;
    pieces_.push_back(
        {static_cast<std::size_t>(column) + 1, range, continuous ? std::midpoint(range.low, range.high) : 0});
    if (!continuous) return;

    std::vector<std::uint8_t> bin_of(values.size());
    Eigen::ArrayXf counts = Eigen::ArrayXf::Constant(edges.size(), 1e-9F);
    Eigen::ArrayXXf sums = Eigen::ArrayXXf::Zero(edges.size(), residuals_.cols());
    for (std::size_t i = 0; i < values.size(); ++i) {
      bin_of[i] = bin_in(edges, values[i]);
      ++counts[bin_of[i]];
      for (Index target = 0; target < residuals_.cols(); ++target)
        sums(bin_of[i], target) += residuals_(i, target);
      values[i] = std::clamp(values[i], range.low, range.high);
    }
    x_.col(column) = standardized(values);
    const Eigen::ArrayXXf means = sums.colwise() / counts;
    const double degrees = std::max(1.0, edges.size() - 3.0) * residuals_.cols();
    if (p_value((sums * means).sum(), degrees) > level_for_curves) return;

    for (Index i = 0; i < residuals_.rows(); ++i) residuals_.row(i) -= means.row(bin_of[i]).matrix();
    add_spline(column, quantiles);
  }

  /// Piecewise linear, with more pieces as the rows grow. The feature's own slope serves the two tails.
  void add_spline(Index column, const Quantiles& quantiles) {
    activate(column);
    const auto parts = static_cast<std::size_t>(std::pow(rows_.size(), 0.2));
    Values knots = quantiles.edges(std::max<std::size_t>(parts, 2));
    knots.front() = quantiles.at(0.02);
    knots.back() = quantiles.at(0.98);
    for (std::size_t i = 1; i < knots.size() && has_room(); ++i) {
      if (knots[i - 1] < knots[i])
        design_.add_product({{static_cast<std::size_t>(column) + 1, {knots[i - 1], knots[i]}}});
    }
  }

  void look_for_products() {
    const MatrixXf x = x_.leftCols(std::min(x_.cols(), max_paired_features));
    const MatrixXf spreads = gram(x.cwiseAbs2());
    Eigen::ArrayXXf evidence = Eigen::ArrayXXf::Zero(x.cols(), x.cols());
    MatrixXf sums(x.cols(), x.cols());
    rescale_residuals();
    for (const auto residuals : residuals_.colwise()) {
      sums.setZero().triangularView<Eigen::Lower>() = x.transpose() * (residuals.asDiagonal() * x).eval();
      evidence += sums.array().square() / spreads.array();
    }
    std::vector<std::tuple<float, Index, Index>> found;
    for (Index i = 0; i < x.cols(); ++i) {
      for (Index j = 0; j < i; ++j) {
        if (design_.term(i + 1) == design_.term(j + 1)) continue;
        if (p_value(evidence(i, j), residuals_.cols()) < level_for_products)
          found.emplace_back(-evidence(i, j), i, j);
      }
    }
    std::ranges::sort(found);
    found.resize(std::min<std::size_t>(found.size(), std::sqrt(rows_.size()) / 3));
    for (const auto& [strength, i, j] : found) {
      if (has_room()) design_.add_product({pieces_[i], pieces_[j]});
      if (p_value(-strength, residuals_.cols()) > level_for_trees_on_products) continue;
      activate(i);
      activate(j);
      strong_pairs_.emplace_back(i, j);
    }
  }

  /// An axis for each feature that matters, or for all if they are few. The parents are the intercept, the
  /// axes and their strong products.
  Frontier add_frontier() {
    Frontier frontier{.parents = {0}};
    std::map<Index, std::size_t> axis_of;
    for (Index i = 0; i < x_.cols() && frontier.axes.size() < max_axes; ++i) {
      if (x_.cols() > few_features && !active_.contains(design_.term(i + 1))) continue;
      axis_of[i] = frontier.axes.emplace_back(add_axis(design_, i + 1, rows_));
      frontier.parents.push_back(axis_of[i]);
    }
    for (const auto& [i, j] : strong_pairs_) {
      if (!axis_of.contains(i) || !axis_of.contains(j) || !has_room()) continue;
      frontier.parents.push_back(design_.width());
      design_.add_product({{axis_of[i]}, {axis_of[j]}});
    }
    return frontier;
  }

  [[nodiscard]] bool has_room() const {
    return design_.width() - x_.cols() < std::min<std::size_t>(rows_.size() / 20, 150);
  }

  Design design_;
  const Rows& rows_;
  MatrixXf x_;  // the linear features but the intercept, standardized
  MatrixXf residuals_;
  std::vector<Design::Piece> pieces_;  // each of them without its extremes
  std::set<std::string> active_;
  std::vector<std::pair<Index, Index>> strong_pairs_;
};

}  // namespace

Screened screen(Design linear, const std::vector<const Values*>& targets, const Rows& rows) {
  return Screen(std::move(linear), targets, rows).result();
}

}  // namespace elsewise
