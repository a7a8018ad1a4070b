#include "harness/causal/logs/e_value.h"

#include <algorithm>
#include <cmath>

namespace elsewise {
namespace {

double e_value(double ratio) {
  ratio = std::max(ratio, 1 / ratio);
  return ratio + std::sqrt(ratio * (ratio - 1));
}

}  // namespace

EValue e_value_of_risk_ratio(double ratio, Interval interval) {
  return {e_value(ratio), e_value(std::clamp(1.0, interval.low, interval.high))};
}

EValue e_value_of_difference(double difference, double se) {
  const double log_ratio = 0.91 * difference;
  return e_value_of_risk_ratio(std::exp(log_ratio),
                               {std::exp(log_ratio - 1.78 * se), std::exp(log_ratio + 1.78 * se)});
}

}  // namespace elsewise
