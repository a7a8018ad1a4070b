#pragma once

#include <string>

#include "harness/causal/logs/scores.h"

namespace elsewise {

struct Fit {
  Study study;
  Values propensities;
  Weights weights;
  Scores scores;
  std::size_t without_overlap = 0;  // rows left out, as the question allowed
  std::size_t trimmed = 0;
};

/// From a table with `arm_column` and `outcome_column`, both complete, and a completed question, to scores.
/// Refuses where rows lack overlap, unless the question lets them be left out.
Fit fit_scores(Table table, const Question& question);

}  // namespace elsewise
