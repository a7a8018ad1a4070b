#include "harness/causal/instruments/matrices.h"

#include <Eigen/QR>

namespace elsewise {
namespace {

/// Columns are brought to one length first, so that their units do not decide which count as redundant.
struct Decomposition {
  explicit Decomposition(const Matrix& a) : scales(a.cols()) {
    for (Eigen::Index column = 0; column < a.cols(); ++column) {
      const double length = a.col(column).norm();
      scales[column] = length > 0 ? 1 / length : 0;
    }
    qr.setThreshold(1e-9).compute(a * scales.asDiagonal());
  }

  Vector scales;
  Eigen::CompleteOrthogonalDecomposition<Matrix> qr;
};

}  // namespace

Matrix as_matrix(const Variables& variables) {
  Matrix matrix(variables.front().size(), variables.size());
  for (Eigen::Index column = 0; column < matrix.cols(); ++column) {
    matrix.col(column) = Vector::Map(variables[column].data(), matrix.rows());
  }
  return matrix;
}

Values as_values(const Vector& vector) { return {vector.begin(), vector.end()}; }

Matrix least_squares(const Matrix& a, const Matrix& b) {
  const Decomposition decomposition(a);
  const Matrix scaled = decomposition.qr.solve(b);
  return decomposition.scales.asDiagonal() * scaled;
}

Eigen::Index rank_of(const Matrix& a) { return Decomposition(a).qr.rank(); }

Matrix cross(const Matrix& a, const Matrix& b) { return a.transpose() * b; }
Matrix product(const Matrix& a, const Matrix& b) { return a * b; }

Matrix cluster_sums(const Matrix& rows, const Groups& clusters) {
  Matrix sums = Matrix::Zero(clusters.size(), rows.cols());
  for (Eigen::Index row = 0; row < rows.rows(); ++row) sums.row(clusters.of_row[row]) += rows.row(row);
  return sums;
}

}  // namespace elsewise
