#include "harness/causal/policies/weighted_estimate.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/causal/logs/inference.h"
#include "support/text.h"

namespace elsewise {

void Heaviness::add(double value, double weight) {
  range_.include(value);
  ++count_;
  weights_ += weight;
  squares_ += weight * weight;
  sum_ += weight * value;
}

Jumps Heaviness::jumps(double units) const {
  if (weights_ == 0) return {};
  const double share = squares_ / (weights_ * weights_) * count_ / units;
  return {(sum_ / weights_ - range_.low) * share, (range_.high - sum_ / weights_) * share};
}

WeightedEstimate weighted_estimate(const Values& scores, const Groups& clusters, Jumps jumps, double level) {
  const double estimate = mean(scores);
  Values influence = scores;
  for (double& value : influence) value = (value - estimate) / scores.size();
  const double se = spread_of(influence, clusters).se;
  const double count = clusters.size();
  const double t = t_interval(0, {std::sqrt(count / (count - 1)), count - 1}, level).high;
  // The root of distance^2 = t^2 (se^2 + distance * jump).
  const auto distance = [&](double jump) { return t * t * jump / 2 + t * std::hypot(t * jump / 2, se); };
  return {estimate, se, {estimate - distance(jumps.down), estimate + distance(jumps.up)}};
}

WeightedEstimate bounded_by(WeightedEstimate filled, const WeightedEstimate& worst,
                            const WeightedEstimate& best) {
  filled.interval = {std::min(filled.interval.low, worst.interval.low),
                     std::max(filled.interval.high, best.interval.high)};
  return filled;
}

Json estimate_json(const WeightedEstimate& estimate) {
  return {{"estimate", estimate.estimate}, {"se", estimate.se}, {"interval", estimate.interval}};
}

std::string estimate_text(const WeightedEstimate& estimate, double level) {
  return fmt::format("{:.4g} ({:g}% interval {:.4g} to {:.4g})", estimate.estimate, 100 * level,
                     estimate.interval.low, estimate.interval.high);
}

std::string comparison_text(const WeightedEstimate& target, const WeightedEstimate& logged,
                            const WeightedEstimate& gain, double level) {
  const char* verdict = gain.interval.low > 0    ? "higher"
                        : gain.interval.high < 0 ? "lower"
                                                 : "the log cannot tell them apart";
  return columns({{"new", estimate_text(target, level)},
                  {"as logged", estimate_text(logged, level)},
                  {"difference", fmt::format("{}: {}", estimate_text(gain, level), verdict)}});
}

}  // namespace elsewise
