#pragma once

#include <array>
#include <optional>

#include "harness/causal/logs/arms.h"
#include "harness/causal/logs/question.h"
#include "harness/causal/table/groups.h"

namespace elsewise {

/// The names under which a study's table holds each row's arm and outcome.
constexpr const char* arm_column = "(treated)";
constexpr const char* outcome_column = "(outcome)";

/// The rows that an estimate rests on, none without an arm or an outcome, and whom they stand for.
struct Study {
  Question question;
  Table table;
  bool binary = false;           // whether the outcome is 0 or 1
  std::optional<Groups> strata;  // where the covariates are few enough to be compared exactly
  std::string cluster;           // the question's, or the strata where they are too thin to stand alone
  Groups clusters;
  Groups parts;     // of the target mix, whose shares are not the log's to vary; one part without a target
  Values presence;  // each row's weight in the population: 1, its arm for the ATT, or its tilt to the target

  [[nodiscard]] std::size_t size() const { return table.size(); }
  [[nodiscard]] const Values& arm() const { return table.column(arm_column).values; }
  [[nodiscard]] const Values& outcome() const { return table.column(outcome_column).values; }
  [[nodiscard]] Rows rows_in(std::size_t arm) const;
};

/// Refuses if an arm is empty or lies in one cluster. `exact` asks for strata.
Study make_study(const Table& table, const Question& question, bool exact);

/// The covariate whose categories are too many and too small for out-of-fold models to learn, if any.
std::optional<std::string> thin_categories(const Table& table, const Question& question);

/// Refuses unless both arms have rows.
void check_both_arms(const Table& table, const Question& question);

}  // namespace elsewise
