#include "harness/causal/policies/decision_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "harness/causal/table/rows.h"
#include "support/text.h"

namespace elsewise {
namespace {

Table in_episode_order(const Table& table, const PolicyQuestion& question) {
  if (question.episode.empty()) return table;
  const Column& episodes = complete_column(table, question.episode);
  Rows order = all_rows(table.size());
  const Values steps = question.step.empty() ? Values(order.begin(), order.end())
                                             : complete_column(table, question.step).numbers();
  const auto place = [&](Row row) { return std::pair(episodes.values[row], steps[row]); };
  std::ranges::sort(order, {}, place);
  if (const auto twin = std::ranges::adjacent_find(order, {}, place); twin != order.end()) {
    throw bad_input(fmt::format("episode {} has step {} more than once",
                                episodes.spell(episodes.values[*twin]), steps[*twin]));
  }
  return table.take(order);
}

Interval range_of(const Column& rewards) {
  Values present = rewards.numbers();
  std::erase_if(present, is_missing);
  if (present.empty()) throw refusal(fmt::format("no row has a value for '{}'", rewards.name));
  if (is_binary(present)) return {0, 1};
  const auto [low, high] = std::ranges::minmax(present);
  if (low == high) {
    throw refusal(
        fmt::format("'{}' is {} in every row, so the log cannot tell policies apart", rewards.name, low));
  }
  return {low, high};
}

}  // namespace

const Values& probability_column(const Table& table, const std::string& name) {
  const Values& values = complete_column(table, name).numbers();
  const auto odd = std::ranges::find_if(values, [](double value) { return value < 0 || value > 1; });
  if (odd == values.end()) return values;
  throw bad_input(fmt::format("'{}' is {} in row {}, and a probability lies from 0 to 1", name, *odd,
                              table.origin(odd - values.begin())));
}

DecisionLog::DecisionLog(const Table& rows, const PolicyQuestion& question)
    : table(in_episode_order(rows, question)),
      action_column(question.action),
      rewards(table.column(question.reward).numbers()),
      reward_range(range_of(table.column(question.reward))),
      steps(table.size()),
      cluster_column(question.cluster.empty() ? question.episode : question.cluster) {
  const Column& action = complete_column(table, action_column);
  Groups by_action = group_by(action.values);
  if (by_action.size() > max_actions || by_action.size() * size() > max_cells) {
    throw bad_input(
        fmt::format("'{}' holds {} actions in {} rows; the limits are {} actions and {} for the product",
                    action_column, by_action.size(), size(), max_actions, max_cells),
        "Group the actions into kinds.");
  }
  for (const Row first : by_action.first) actions.push_back(action.spell(action.values[first]));
  taken = std::move(by_action.of_row);

  if (!question.episode.empty()) {
    const Values& episodes = table.column(question.episode).values;
    for (Row row = 1; row < size(); ++row)
      steps[row] = episodes[row] == episodes[row - 1] ? steps[row - 1] + 1 : 0;
  }
  starts = rows_where(size(), [&](Row row) { return steps[row] == 0; });
  clusters = clusters_of(table.take(starts), question.cluster);
}

Values DecisionLog::at_taken(const ByAction& numbers) const {
  Values values(size());
  for (Row row = 0; row < size(); ++row) values[row] = numbers[taken[row]][row];
  return values;
}

std::optional<Row> DecisionLog::find_action(std::string_view typed) const {
  const Column& column = table.column(action_column);
  const auto value = value_in(column, trim(typed));
  const auto found = value ? std::ranges::find(actions, column.spell(*value)) : actions.end();
  if (found == actions.end()) return std::nullopt;
  return found - actions.begin();
}

Error DecisionLog::untried(std::string_view action) const {
  return refusal(
      fmt::format("the policy takes the action '{}', which the log never tried", action),
      suggest(action, actions) + " Only a log that sometimes takes an action can show what it earns.");
}

}  // namespace elsewise
