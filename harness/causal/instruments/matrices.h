// The little linear algebra that instruments and proxies share. Only their .cpp files include it.
#pragma once

#include <Eigen/Core>

#include "harness/causal/instruments/variables.h"

namespace elsewise {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

Matrix as_matrix(const Variables& variables);
Values as_values(const Vector& vector);

/// The x that brings `a` x closest to `b`. Redundant columns of `a` are harmless.
Matrix least_squares(const Matrix& a, const Matrix& b);
Eigen::Index rank_of(const Matrix& a);

/// `a` transposed, times `b`.
Matrix cross(const Matrix& a, const Matrix& b);
Matrix product(const Matrix& a, const Matrix& b);

/// One row for each cluster, the sum of its rows.
Matrix cluster_sums(const Matrix& rows, const Groups& clusters);

}  // namespace elsewise
