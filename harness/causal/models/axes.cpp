#include "harness/causal/models/axes.h"

#include <boost/math/distributions/normal.hpp>

#include "harness/causal/models/quantiles.h"

namespace elsewise {

std::size_t add_axis(Design& design, std::size_t feature, const Rows& rows) {
  Values values(rows.size());
  design.fill(feature, rows, values);
  if (is_binary(values)) return feature;
  const boost::math::normal normal;
  const Quantiles quantiles(values, 10'000);
  Values knots;
  Values scores;
  for (int bin = 0; bin <= axis_bins; bin += 2) {
    const double knot = quantiles.at(cdf(normal, axis_edge(bin)));
    if (!knots.empty() && knot == knots.back()) continue;
    knots.push_back(knot);
    scores.push_back(quantile(normal, quantiles.rank(knot)));
  }
  design.add_rescaled(feature, knots, scores);
  return design.width() - 1;
}

}  // namespace elsewise
