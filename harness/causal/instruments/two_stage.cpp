#include "harness/causal/instruments/two_stage.h"

#include <fmt/format.h>

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "harness/causal/instruments/matrices.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {

double small_sample_factor(const Groups& clusters, std::size_t parameters) {
  const double rows = clusters.of_row.size();
  const double groups = clusters.size();
  return groups / (groups - 1) * (rows - 1) / (rows - parameters);
}

TwoStage two_stage(const Equations& equations, const Groups& clusters) {
  const Matrix y = as_matrix({equations.outcome});
  const Matrix x = as_matrix(equations.regressors);
  const Matrix z = as_matrix(equations.instruments);
  if (std::min<std::size_t>(y.rows() - std::min<std::size_t>(y.rows(), equations.absorbed), clusters.size()) <
      equations.instruments.size() + 3) {
    throw refusal(fmt::format("{} in {} are too few for this model", counted(y.rows(), "row"),
                              counted(clusters.size(), "cluster")));
  }
  if (rank_of(z) < z.cols())
    throw bad_input("one instrument or proxy repeats what the others say", "Leave it out.");

  const Matrix predicted = product(z, least_squares(z, x));
  const Matrix coefficients = least_squares(predicted, y);
  const Vector residuals = y - product(x, coefficients);
  const Vector pull =
      product(predicted, least_squares(cross(predicted, predicted), Vector::Unit(x.cols(), 0)));
  const Vector influence = pull.cwiseProduct(residuals);
  const std::size_t parameters = equations.absorbed + x.cols();
  return {
      .coefficients = as_values(coefficients),
      .se = cluster_sums(influence, clusters).norm() * std::sqrt(small_sample_factor(clusters, parameters)),
      .se_hc0 = influence.norm(),
      .se_classical = pull.norm() * residuals.norm() / std::sqrt(y.rows() - parameters),
      .pull = as_values(pull)};
}

double weakest_link(const Variables& regressors, const Variables& instruments, std::size_t absorbed) {
  const Matrix x = as_matrix(regressors);
  const Matrix z = as_matrix(instruments);
  const double freedom = static_cast<double>(x.rows()) - absorbed - z.cols();
  if (freedom <= 0 || rank_of(x) < x.cols()) return 0;
  const Matrix predicted = product(z, least_squares(z, x));
  const Eigen::GeneralizedSelfAdjointEigenSolver<Matrix> shares(cross(predicted, predicted), cross(x, x),
                                                                Eigen::EigenvaluesOnly | Eigen::Ax_lBx);
  const double least = std::clamp(shares.eigenvalues()[0], 0.0, 1 - 1e-12);
  return least / (1 - least) * freedom / z.cols();
}

}  // namespace elsewise
