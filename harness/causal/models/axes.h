// Curves and products are built on normal scores. A skewed count and its logarithm are then the same
// covariate, no outlier can carry a product, and one grid of knots suits every column, tails included.
#pragma once

#include "harness/causal/models/design.h"

namespace elsewise {

/// An axis is cut into bins of one width. Their edges are where a curve may bend.
constexpr int axis_bins = 28;
constexpr double axis_reach = 3.5;
constexpr double axis_edge(int bin) { return axis_reach * (2.0 * bin / axis_bins - 1); }

/// Adds a feature's normal score among these rows to the design, and gives its place. A feature of 0 and 1 is
/// its own axis.
std::size_t add_axis(Design& design, std::size_t feature, const Rows& rows);

}  // namespace elsewise
