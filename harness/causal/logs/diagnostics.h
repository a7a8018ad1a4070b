#pragma once

#include <array>
#include <string>
#include <vector>

#include "harness/causal/interval.h"
#include "harness/causal/logs/fit.h"

namespace elsewise {

struct ArmOverlap {
  static constexpr std::size_t bins = 20;

  std::array<std::size_t, bins> histogram{};  // rows by propensity, from 0 to 1
  double effective_rows = 0;
};

struct Overlap {
  Interval propensities;
  std::array<ArmOverlap, 2> arms;
  Interval weights;  // stabilized, if the question asks for that
  double mean_weight = 0;
};

Overlap overlap_of(const Fit& fit);

/// A feature's difference between the arms, in standard deviations.
struct Balance {
  std::string feature;
  double before = 0;
  double after = 0;  // weighting
};

/// The largest differences before weighting come first. Thin categories are left out.
std::vector<Balance> balance_of(const Fit& fit);

}  // namespace elsewise
