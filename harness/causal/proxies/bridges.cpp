#include "harness/causal/proxies/bridges.h"

#include <algorithm>
#include <optional>
#include <unsupported/Eigen/NonLinearOptimization>

#include "harness/causal/instruments/matrices.h"
#include "harness/causal/instruments/two_stage.h"

namespace elsewise {
namespace {

/// An intercept, then the variables, standardized. Those that the earlier ones already span are left out.
Matrix basis(const ProxyData& data, const Variables& proxies) {
  Matrix columns = Matrix::Ones(data.outcome.size(), 1);
  for (const Variables* variables : {&data.covariates, &proxies}) {
    for (const Values& values : *variables) {
      const Matrix column = as_matrix({values});
      const Matrix rest = column - product(columns, least_squares(columns, column));
      if (rest.norm() <= 1e-8 * column.norm()) continue;
      columns.conservativeResize(Eigen::NoChange, columns.cols() + 1);
      columns.rightCols(1) = rest * std::sqrt(rest.rows()) / rest.norm();
    }
  }
  return columns;
}

Rows rows_of(const ProxyData& data, double arm) {
  return rows_where(data.treatment.size(), [&](Row row) { return data.treatment[row] == arm; });
}

/// The equations for odds exp(z theta) that carry an arm's outcome proxies `w` over to the other arm's.
struct Balance {
  const Matrix& z;
  const Matrix& w;
  Vector wanted;

  [[nodiscard]] Vector odds(const Vector& theta) const { return product(z, theta).array().min(30).exp(); }

  int operator()(const Vector& theta, Vector& gaps) const {
    gaps = (cross(w, odds(theta)) - wanted) / w.rows();
    return 0;
  }
  int df(const Vector& theta, Matrix& jacobian) const {
    jacobian = cross(w, odds(theta).asDiagonal() * z) / w.rows();
    return 0;
  }
};

/// There are none where a noisy proxy calls for weights below 1, as one with few values often does.
std::optional<Vector> balancing_odds(Balance balance) {
  Vector theta = Vector::Zero(balance.z.cols());
  theta[0] = std::log(balance.wanted[0] / balance.w.rows());
  Eigen::HybridNonLinearSolver<Balance> solver(balance);
  solver.hybrj1(theta, 1e-10);
  return solver.fnorm < 1e-6 ? std::optional(balance.odds(theta)) : std::nullopt;
}

Variables columns_of(const Matrix& matrix) {
  Variables columns;
  for (Eigen::Index column = 0; column < matrix.cols(); ++column)
    columns.push_back(as_values(matrix.col(column)));
  return columns;
}

}  // namespace

double proxy_strength(const ProxyData& data) {
  const Matrix covariates = basis(data, {});
  double least = HUGE_VAL;
  for (const double arm : {0, 1}) {
    const Rows rows = rows_of(data, arm);
    if (rows.empty()) return 0;
    const Matrix known = covariates(rows, Eigen::all);
    const auto unexplained = [&](const Variables& proxies) {
      const Matrix own = as_matrix(proxies)(rows, Eigen::all);
      Matrix rest = own - product(known, least_squares(known, own));
      for (Eigen::Index column = 0; column < own.cols(); ++column) {
        if (rest.col(column).norm() <= 1e-8 * own.col(column).norm()) rest.col(column).setZero();
      }
      return columns_of(rest);
    };
    least = std::min(least, weakest_link(unexplained(data.outcome_proxies),
                                         unexplained(data.treatment_proxies), known.cols()));
  }
  return least;
}

ProxyScores proxy_scores(const ProxyData& data, BridgeForm form) {
  const Matrix all_w = basis(data, data.outcome_proxies);
  const Matrix all_z = basis(data, data.treatment_proxies);
  const Vector totals = all_w.colwise().sum();
  Vector scores = Vector::Zero(all_w.rows());
  Vector pull = scores;
  for (const double arm : {0, 1}) {
    const Rows rows = rows_of(data, arm);
    const Matrix y = as_matrix({take(data.outcome, rows)});
    const Matrix w = all_w(rows, Eigen::all);
    // Spare treatment proxies are combined into the best prediction of each outcome proxy.
    Matrix z = all_z(rows, Eigen::all);
    z = product(z, least_squares(z, w));

    const auto odds = form == BridgeForm::logistic
                          ? balancing_odds({z, w, totals - w.colwise().sum().transpose()})
                          : std::nullopt;
    const Vector weights =
        odds ? Vector(odds->array() + 1) : Vector(product(z, least_squares(cross(w, z), totals)));
    if (odds) z = odds->asDiagonal() * z;
    const Matrix bridge = least_squares(cross(z, w), cross(z, y));
    const double sign = arm == 1 ? 1 : -1;
    scores += sign * product(all_w, bridge);
    scores(rows) += sign * weights.cwiseProduct(y - product(w, bridge));
    pull(rows) = sign * weights;
  }
  return {as_values(scores), as_values(pull)};
}

}  // namespace elsewise
