// The E-value of VanderWeele and Ding: the smallest risk ratio that a hidden confounder would need with both
// the treatment and the outcome to explain an association away.
#pragma once

#include "harness/causal/interval.h"

namespace elsewise {

struct EValue {
  double point = 1;
  double limit = 1;  // for the end of the interval that is nearer to no effect
};

EValue e_value_of_risk_ratio(double ratio, Interval interval);
/// For a difference in standard deviations of the outcome; an approximation, with a 95% limit.
EValue e_value_of_difference(double difference, double se);

}  // namespace elsewise
