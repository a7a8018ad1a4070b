// What a yes-or-no instrument says about a yes-or-no treatment, besides the effect on compliers.
#pragma once

#include <optional>

#include "harness/causal/interval.h"
#include "harness/causal/table/groups.h"

namespace elsewise {

struct Encouragement {
  Values instrument;  // 0 or 1
  Values treatment;
  Values outcome;
  Values weights;  // that make each side of the instrument stand for all rows
};

struct AverageEffectBounds {
  Interval bounds;
  Interval interval;  // with sampling error
};

struct Compliance {
  double always_takers = 0;
  double compliers = 0;
  double never_takers = 0;

  /// Compliers with some treatment and outcome would have to be fewer than none, beyond chance. Then the
  /// instrument acts directly, is not random, or has defiers (Balke and Pearl; Kitagawa).
  bool is_contradicted = false;

  /// Balke and Pearl's, for an outcome of 0 or 1. They hold with defiers too.
  std::optional<AverageEffectBounds> average_effect;
};

Compliance compliance_of(const Encouragement& data, const Groups& clusters, double level);

}  // namespace elsewise
