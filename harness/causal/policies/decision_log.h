// A log of decisions, checked and put in order. A one-step log is the case where every episode has one row,
// so each estimator is written once.
#pragma once

#include "harness/causal/interval.h"
#include "harness/causal/policies/question.h"
#include "harness/causal/table/groups.h"
#include "support/error.h"

namespace elsewise {

/// A number for each action and row, as [action][row].
using ByAction = std::vector<Values>;

struct DecisionLog {
  static constexpr std::size_t max_actions = 1000;
  static constexpr std::size_t max_cells = 250'000'000;  // actions times rows

  DecisionLog(const Table& rows, const PolicyQuestion& question);

  [[nodiscard]] std::size_t size() const { return table.size(); }
  [[nodiscard]] bool is_last(Row row) const { return row + 1 == size() || steps[row + 1] == 0; }
  [[nodiscard]] ByAction by_action(double value = 0) const { return {actions.size(), Values(size(), value)}; }
  /// Each row's number for the action that it took.
  [[nodiscard]] Values at_taken(const ByAction& numbers) const;

  /// The action that the user means by this spelling, if the log ever took it.
  [[nodiscard]] std::optional<Row> find_action(std::string_view typed) const;
  [[nodiscard]] Error untried(std::string_view action) const;

  Table table;  // each episode's rows are together and in order
  std::string action_column;
  std::vector<std::string> actions;
  Rows taken;      // each row's place in `actions`
  Values rewards;  // missing where the log has none
  Interval reward_range;
  Rows steps;       // each row's place in its episode, from 0
  Rows starts;      // each episode's first row
  Groups clusters;  // of episodes
  std::string cluster_column;
};

/// A complete column of numbers from 0 to 1.
const Values& probability_column(const Table& table, const std::string& name);

}  // namespace elsewise
