#include "harness/causal/policies/given_policy.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/causal/table/rows.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr double rounding = 0.02;  // three times 0.33 still counts as 1

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

bool is_positive(double value) { return value > 0; }

/// `elsewhere` is each row's probability of actions that the log does not hold.
ByAction summing_to_one(const DecisionLog& log, ByAction policy, const Values& elsewhere) {
  for (Row row = 0; row < log.size(); ++row) {
    double sum = elsewhere[row];
    for (const Values& action : policy) sum += action[row];
    if (std::abs(sum - 1) > rounding) {
      throw bad_input(fmt::format("the probabilities of the actions add up to {:.4g} for row {} of the log",
                                  sum, log.table.origin(row)),
                      "They must add up to 1 in every row.");
    }
    for (Values& action : policy) action[row] /= sum;
  }
  return policy;
}

ByAction from_columns(const DecisionLog& log, const ActionColumns& columns, bool is_target) {
  ByAction policy = log.by_action();
  Values elsewhere(log.size());
  Values rest(log.size(), 1);
  Rows left_out = all_rows(policy.size());
  for (const auto& [name, column] : columns) {
    const Values& probabilities = probability_column(log.table, column);
    const auto action = log.find_action(name);
    if (!action && is_target && std::ranges::any_of(probabilities, is_positive)) throw log.untried(name);
    if (action) std::erase(left_out, *action);
    for (Row row = 0; row < log.size(); ++row) {
      (action ? policy[*action] : elsewhere)[row] += probabilities[row];
      rest[row] -= probabilities[row];
    }
  }
  if (left_out.size() == 1) {
    std::ranges::transform(rest, policy[left_out[0]].begin(), [](double p) { return p > 1e-9 ? p : 0; });
  }
  return summing_to_one(log, std::move(policy), elsewhere);
}

Row tried_action(const DecisionLog& log, const std::string& name) {
  if (const auto action = log.find_action(name)) return *action;
  throw log.untried(name);
}

ByAction always(const DecisionLog& log, const std::string& action) {
  ByAction policy = log.by_action();
  std::ranges::fill(policy[tried_action(log, action)], 1);
  return policy;
}

ByAction chosen(const DecisionLog& log, const Column& choices) {
  const Groups groups = group_by(choices.values);
  Rows actions;
  for (const Row first : groups.first)
    actions.push_back(tried_action(log, choices.spell(choices.values[first])));
  ByAction policy = log.by_action();
  for (Row row = 0; row < log.size(); ++row) policy[actions[groups.of_row[row]]][row] = 1;
  return policy;
}

/// A row's keys, spelt as the log spells them.
std::vector<std::string> key_of(const DecisionLog& log, const Table& table, const Terms& keys, Row row) {
  std::vector<std::string> key;
  for (const std::string& name : keys) {
    const Column& column = table.column(name);
    const std::string cell = column.spell(column.values[row]);
    const Column& in_log = log.table.column(name);
    const auto value = column.is_text() && !in_log.is_text() ? value_in(in_log, cell) : std::nullopt;
    key.push_back(value ? in_log.spell(*value) : cell);
  }
  return key;
}

ByAction looked_up(const DecisionLog& log, const Table& rules) {
  const Column& actions = complete_column(rules, log.action_column);
  const Values probabilities =
      rules.has("probability") ? probability_column(rules, "probability") : Values(rules.size(), 1);
  Terms keys = rules.names();
  std::erase(keys, log.action_column);
  std::erase(keys, "probability");
  for (const std::string& key : keys) {
    if (log.table.has(key)) continue;
    throw bad_input(
        fmt::format("the policy's table has a column '{}', and the log does not", key),
        fmt::format("It may hold '{}', 'probability' and columns of the log.", log.action_column));
  }
  std::map<std::vector<std::string>, Rows> rules_by_key;
  for (Row rule = 0; rule < rules.size(); ++rule)
    rules_by_key[key_of(log, rules, keys, rule)].push_back(rule);

  const Groups situations = group_by(log.table, keys);
  ByAction policy(log.actions.size(), Values(situations.size()));
  for (Row situation = 0; situation < situations.size(); ++situation) {
    const auto key = key_of(log, log.table, keys, situations.first[situation]);
    if (!rules_by_key.contains(key)) {
      throw bad_input(fmt::format("the policy's table does not say what to do where {} is {}",
                                  fmt::join(keys, "/"), fmt::join(key, "/")));
    }
    for (const Row rule : rules_by_key[key]) {
      if (probabilities[rule] == 0) continue;
      policy[tried_action(log, actions.spell(actions.values[rule]))][situation] += probabilities[rule];
    }
  }
  for (Values& action : policy) action = take(action, situations.of_row);
  return summing_to_one(log, std::move(policy), Values(log.size()));
}

}  // namespace

ByAction target_probabilities(const DecisionLog& log, const TargetPolicy& target) {
  return std::visit(
      Overloaded{
          [&](const policy::Always& rule) { return always(log, rule.action); },
          [&](const policy::Choose& rule) { return chosen(log, complete_column(log.table, rule.column)); },
          [&](const policy::Mixed& rule) { return from_columns(log, rule.columns, true); },
          [&](const policy::Uniform&) { return log.by_action(1.0 / log.actions.size()); },
          [&](const policy::Lookup& rule) { return looked_up(log, rule.table); },
          [&](const policy::Learned&) { return chosen(log, log.table.column(policy::Learned::column)); }},
      target);
}

ByAction logging_probabilities(const DecisionLog& log, const ActionColumns& columns) {
  return from_columns(log, columns, false);
}

bool ever_takes(const ByAction& policy, Row action) {
  return std::ranges::any_of(policy[action], is_positive);
}

ByAction given_predictions(const DecisionLog& log, const ActionColumns& columns, const ByAction& policy) {
  ByAction predictions(log.actions.size());
  for (const auto& [name, column] : columns) {
    if (const auto action = log.find_action(name))
      predictions[*action] = complete_column(log.table, column).numbers();
  }
  for (Row action = 0; action < predictions.size(); ++action) {
    if (predictions[action].empty() && ever_takes(policy, action)) {
      throw bad_input(fmt::format("the reward model has no column for the action '{}'", log.actions[action]));
    }
    predictions[action].resize(log.size());
  }
  return predictions;
}

std::string describe(const TargetPolicy& target) {
  using Text = std::string;
  return std::visit(
      Overloaded{[](const policy::Always& rule) { return fmt::format("always '{}'", rule.action); },
                 [](const policy::Choose& rule) { return fmt::format("the action in '{}'", rule.column); },
                 [](const policy::Mixed&) { return Text("the policy in the target columns"); },
                 [](const policy::Uniform&) { return Text("each logged action equally often"); },
                 [](const policy::Lookup&) { return Text("the policy in the target file"); },
                 [](const policy::Learned&) { return Text("the learned policy"); }},
      target);
}

}  // namespace elsewise
