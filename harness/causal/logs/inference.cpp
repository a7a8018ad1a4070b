#include "harness/causal/logs/inference.h"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/tools/roots.hpp>

namespace elsewise {
namespace {

/// The likeliest rate under a Lagrange multiplier: the root in [0, 1] of rate - p = pull * p * (1 - p).
double pulled_rate(double rate, double pull) {
  if (pull < 0) return 1 - pulled_rate(1 - rate, -pull);
  if (rate == 0) return 0;
  return 2 * rate / (1 + pull + std::sqrt(std::max(0.0, (1 + pull) * (1 + pull) - 4 * pull * rate)));
}

/// The end of the interval below the estimate if `side` is 1, and above it if -1.
double score_limit(const std::vector<Proportion>& proportions, double side, double reach) {
  const auto at = [&](double log_multiplier) {
    const double multiplier = side * std::exp(log_multiplier);
    double sum = 0;
    double variance = 0;
    for (const auto& [coefficient, rate, trials] : proportions) {
      // One trial fewer, as in a sample variance: without it, many small cells understate their noise.
      const double size = std::max(1.0, trials - 1);
      const double pulled = pulled_rate(rate, multiplier * coefficient / size);
      sum += coefficient * pulled;
      variance += coefficient * coefficient * pulled * (1 - pulled) / size;
    }
    return std::pair(sum, std::abs(multiplier) * std::sqrt(variance) - reach);
  };
  constexpr double faint = -10;
  constexpr double overwhelming = 25;
  if (at(overwhelming).second <= 0) return at(overwhelming).first;
  const auto root = boost::math::tools::bisect([&](double x) { return at(x).second; }, faint, overwhelming,
                                               [](double a, double b) { return b - a < 1e-10; });
  return at(root.second).first;
}

}  // namespace

Spread spread_of(const Values& influence, const Groups& clusters) {
  Values sums(clusters.size());
  for (Row row = 0; row < influence.size(); ++row) sums[clusters.of_row[row]] += influence[row];
  double squares = 0;
  double fourths = 0;
  for (const double sum : sums) {
    squares += sum * sum;
    fourths += sum * sum * sum * sum;
  }
  // Satterthwaite's rule, with the variance of the variance taken from the same sums.
  const auto count = static_cast<double>(sums.size());
  const double excess = fourths - squares * squares / count;
  const double degrees = excess > 0 ? std::min(2 * squares * squares / excess, count - 1) : count - 1;
  return {std::sqrt(squares), std::max(1.0, degrees)};
}

double effective_size(const Values& weights) {
  double sum = 0;
  double squares = 0;
  for (const double weight : weights) {
    sum += weight;
    squares += weight * weight;
  }
  return squares > 0 ? sum * sum / squares : 0;
}

double normal_reach(double level) { return quantile(boost::math::normal(), (1 + level) / 2); }

Interval t_interval(double estimate, Spread spread, double level) {
  const double reach = quantile(boost::math::students_t(spread.degrees), (1 + level) / 2) * spread.se;
  return {estimate - reach, estimate + reach};
}

Interval score_interval(const std::vector<Proportion>& proportions, double level) {
  const double reach = normal_reach(level);
  return {score_limit(proportions, 1, reach), score_limit(proportions, -1, reach)};
}

}  // namespace elsewise
