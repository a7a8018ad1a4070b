#include "harness/causal/models/screening.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <boost/math/distributions/chi_squared.hpp>
#include <set>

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
constexpr double level_for_surfaces = 1e-8;
constexpr std::size_t min_rows_for_surfaces = 50'000;
constexpr std::size_t bins = 6;
constexpr Index max_paired_features = 100;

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

/// A feature's distribution, from an even sample of its values.
class Quantiles {
 public:
  explicit Quantiles(const Values& values) {
    for (std::size_t i = 0; i < values.size(); i += 1 + values.size() / 2000) sorted_.push_back(values[i]);
    std::ranges::sort(sorted_);
  }

  [[nodiscard]] double at(double share) const { return sorted_[std::lround(share * (sorted_.size() - 1))]; }

  /// The distinct edges of this many equal parts, the two ends included.
  [[nodiscard]] Values edges(std::size_t parts) const {
    Values edges;
    for (std::size_t i = 0; i <= parts; ++i) edges.push_back(at(static_cast<double>(i) / parts));
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
    return edges;
  }

 private:
  Values sorted_;
};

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

  Screened result() && { return {std::move(design_), {active_.begin(), active_.end()}}; }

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
    const Quantiles quantiles(values);
    const Values edges = quantiles.edges(bins);
    const bool continuous = edges.size() > 2;
    const Interval range =
        continuous ? Interval{quantiles.at(0.01), quantiles.at(0.99)} : Design::Piece().range;
    pieces_.push_back({static_cast<std::size_t>(column) + 1, range});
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
        design_.add({{static_cast<std::size_t>(column) + 1, {knots[i - 1], knots[i]}}});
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
      if (has_room()) design_.add({pieces_[i], pieces_[j]});
      if (p_value(-strength, residuals_.cols()) > level_for_trees_on_products) continue;
      activate(i);
      activate(j);
      if (rows_.size() >= min_rows_for_surfaces) look_for_surface(i, j);
    }
  }

  /// Adds the products of two features' pieces, where their plain product leaves a pattern on a grid. Trees
  /// would not find it: with the margins already fitted, no first split gains anything.
  void look_for_surface(Index i, Index j) {
    const std::array values = {values_of(i), values_of(j)};
    const std::array edges = {Quantiles(values[0]).edges(bins), Quantiles(values[1]).edges(bins)};
    const VectorXf product = x_.col(i).cwiseProduct(x_.col(j)).normalized();
    const MatrixXf left = residuals_ - product * (product.transpose() * residuals_);
    Eigen::ArrayXf counts = Eigen::ArrayXf::Constant(bins * bins, 1e-9F);
    Eigen::ArrayXXf sums = Eigen::ArrayXXf::Zero(bins * bins, left.cols());
    for (Index row = 0; row < left.rows(); ++row) {
      const std::size_t cell = bins * bin_in(edges[0], values[0][row]) + bin_in(edges[1], values[1][row]);
      ++counts[cell];
      sums.row(cell) += left.row(row).array();
    }
    if (p_value((sums.square().colwise() / counts).sum(), (counts > 1).count() * left.cols()) >
        level_for_surfaces)
      return;
    for (const Design::Piece& first : pieces_between(i, edges[0])) {
      for (const Design::Piece& second : pieces_between(j, edges[1])) {
        if (has_room()) design_.add({first, second});
      }
    }
  }

  [[nodiscard]] std::vector<Design::Piece> pieces_between(Index column, const Values& edges) const {
    const Design::Piece& whole = pieces_[column];
    std::vector<Design::Piece> pieces;
    for (std::size_t i = 1; i < edges.size(); ++i) {
      Design::Piece piece = whole;
      piece.range = {std::max(edges[i - 1], whole.range.low), std::min(edges[i], whole.range.high)};
      if (piece.range.width() > 0) pieces.push_back(piece);
    }
    return pieces;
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
};

}  // namespace

Screened screen(Design linear, const std::vector<const Values*>& targets, const Rows& rows) {
  return Screen(std::move(linear), targets, rows).result();
}

}  // namespace elsewise
