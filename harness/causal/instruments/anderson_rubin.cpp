#include "harness/causal/instruments/anderson_rubin.h"

#include <algorithm>
#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/tools/roots.hpp>
#include <numbers>

#include "harness/causal/instruments/matrices.h"

namespace elsewise {
namespace {

constexpr int grid_points = 2000;
constexpr double many = 1e12;  // degrees of freedom at which F is chi-squared

/// The regressions of the outcome and of the treatment on the instruments.
class ReducedForm {
 public:
  ReducedForm(const Equations& equations, const Groups& clusters, Errors errors)
      : count_(equations.instruments.size()) {
    const Matrix z = as_matrix(equations.instruments);
    const Matrix both = as_matrix({equations.outcome, equations.regressors.front()});
    const Matrix residuals = both - product(z, least_squares(z, both));
    const std::size_t parameters = equations.absorbed + count_;
    moments_ = cross(z, both);
    freedom_ = z.rows() - parameters;
    covariance_.resize(2 * count_, 2 * count_);
    if (errors == Errors::classical) {
      const Matrix noise = cross(residuals, residuals) / freedom_;
      const Matrix spread = cross(z, z);
      covariance_ << noise(0, 0) * spread, noise(0, 1) * spread, noise(1, 0) * spread, noise(1, 1) * spread;
      return;
    }
    Matrix scores(z.rows(), 2 * count_);
    scores << residuals.col(0).asDiagonal() * z, residuals.col(1).asDiagonal() * z;
    if (errors == Errors::hc0) {
      covariance_ = cross(scores, scores);
      freedom_ = many;
      return;
    }
    // Hotelling's correction, for a covariance that comes from few clusters.
    const double groups = clusters.size();
    scores = cluster_sums(scores, clusters);
    covariance_ =
        cross(scores, scores) * small_sample_factor(clusters, parameters) * (groups - 1) / (groups - count_);
    freedom_ = std::min(freedom_, groups - count_);
  }

  /// The F statistic for the instruments' power over `y` times the outcome less `t` times the treatment.
  [[nodiscard]] double statistic(double y, double t) const {
    const auto block = [&](int row, int column) {
      return covariance_.block(row * count_, column * count_, count_, count_);
    };
    const Matrix moments = y * moments_.col(0) - t * moments_.col(1);
    const Matrix variance = y * y * block(0, 0) - y * t * (block(0, 1) + block(1, 0)) + t * t * block(1, 1);
    if (variance.trace() <= 0) return moments.isZero(0) ? 0 : many;
    return std::clamp(cross(moments, least_squares(variance, moments))(0, 0) / count_, 0.0, many);
  }

  [[nodiscard]] boost::math::fisher_f distribution() const { return {static_cast<double>(count_), freedom_}; }

 private:
  Eigen::Index count_;
  double freedom_ = 0;
  Matrix moments_;     // a column for the outcome, and one for the treatment
  Matrix covariance_;  // of those two, one above the other
};

}  // namespace

bool AndersonRubin::is_bounded() const {
  return !set.empty() && std::isfinite(set.front().low) && std::isfinite(set.back().high);
}

AndersonRubin anderson_rubin(const Equations& equations, const TwoStage& fit, const Groups& clusters,
                             Errors errors, double level) {
  const ReducedForm form(equations, clusters, errors);
  const double critical = quantile(form.distribution(), level);
  AndersonRubin result{.p_at_zero = cdf(complement(form.distribution(), form.statistic(1, 0))),
                       .first_stage_f = form.statistic(0, 1)};

  // The effect is written as an angle, so that an even grid is finest near the estimate and reaches infinity.
  const double centre = fit.coefficients.front();
  const double scale = fit.se > 0 ? fit.se : 1;
  const auto excess = [&](double angle) {
    return form.statistic(std::cos(angle), centre * std::cos(angle) + scale * std::sin(angle)) - critical;
  };
  const auto angle_at = [](int point) {
    return std::numbers::pi * (point - grid_points / 2.0) / grid_points;
  };
  bool inside = excess(angle_at(0)) <= 0;
  if (inside) result.set.push_back({-HUGE_VAL, HUGE_VAL});
  for (int point = 1; point <= grid_points; ++point) {
    if ((excess(angle_at(point)) <= 0) == inside) continue;
    inside = !inside;
    const auto is_close = [](double a, double b) { return b - a < 1e-14; };
    const double angle =
        boost::math::tools::bisect(excess, angle_at(point - 1), angle_at(point), is_close).first;
    const double edge = centre + scale * std::tan(angle);
    if (inside) {
      result.set.push_back({edge, HUGE_VAL});
    } else {
      result.set.back().high = edge;
    }
  }
  return result;
}

}  // namespace elsewise
