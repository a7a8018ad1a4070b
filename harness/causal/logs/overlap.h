// Finds the rows that have no counterpart in the other arm. A fitted propensity near 0 is weak evidence of
// that: models are noisy, and a rare treatment is unlikely everywhere. So the test looks at the rows
// themselves: a stratum, or the end of a covariate's or the propensity's range, in which one arm is absent
// although its overall share would have put many rows there.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/causal/logs/strata.h"
#include "harness/causal/logs/study.h"

namespace elsewise {

/// An arm is absent by rule, not by chance, from a stratum where this many of its rows were to be expected.
constexpr double surprising_absence = 8;

/// The most rows that were to be expected in any stratum that lacks a needed arm; 0 if none lacks one.
double most_surprising_absence(const std::vector<Stratum>& strata, Estimand estimand);

struct Gap {
  std::string description;
  Rows rows;
};

/// `exact` says that the covariates form strata, every one of which needs both arms.
std::optional<Gap> gap_in_covariates(const Table& table, const Question& question, bool exact);
std::optional<Gap> gap_in_propensities(const Study& study, const Values& propensities);

}  // namespace elsewise
