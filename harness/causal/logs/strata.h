// Where the covariates are few and discrete, the arms are compared within each combination of them. That
// needs no model, and standardization, weighting and their doubly robust blend then all give one number.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "harness/causal/logs/question.h"
#include "harness/causal/table/groups.h"

namespace elsewise {

struct Cell {
  double rows = 0;
  double mean = 0;
  double squares = 0;  // about the mean

  void add(double outcome);
};

struct Stratum {
  std::array<Cell, 2> cells;

  [[nodiscard]] double rows() const { return cells[0].rows + cells[1].rows; }
  [[nodiscard]] double propensity() const { return cells[1].rows / rows(); }
  [[nodiscard]] double effect() const { return cells[1].mean - cells[0].mean; }
};

/// The outcomes of a study's table in each group and arm.
std::vector<Stratum> tally(const Table& table, const Groups& groups);

/// Whether to compare within strata rather than through models.
bool suits_strata(const Table& table, const Question& question);

}  // namespace elsewise
