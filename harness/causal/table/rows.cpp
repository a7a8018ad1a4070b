#include "harness/causal/table/rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "harness/causal/table/cell.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

struct Condition {
  std::string column;
  std::string relation;
  std::string value;
};

Condition parse_condition(std::string_view text) {
  text = trim(text);
  if (const std::size_t start = text.find_first_of("=!<>"); start != std::string_view::npos) {
    const std::size_t length = text.substr(start + 1).starts_with('=') ? 2 : 1;
    return {std::string(trim(text.substr(0, start))), std::string(text.substr(start, length)),
            std::string(trim(text.substr(start + length)))};
  }
  const std::size_t space = text.rfind(' ');
  const std::string word(text.substr(space + 1));
  if (space == std::string_view::npos || (word != "present" && word != "missing")) {
    throw bad_input(fmt::format("'{}' is not a condition", text),
                    "Write it like tier=pro, tier!=free, 'tokens>=500' or 'score present'.");
  }
  return {std::string(trim(text.substr(0, space))), word, {}};
}

double required_value(const Column& column, std::string_view typed) {
  if (const auto value = value_in(column, typed)) return *value;
  throw bad_input(fmt::format("column '{}' has no value '{}'", column.name, typed),
                  column.is_text() ? suggest(typed, column.levels) : "It holds numbers.");
}

std::function<bool(double)> comparison(const Column& column, const Condition& condition) {
  const std::string& relation = condition.relation;
  if (relation == "=" || relation == "==" || relation == "!=") {
    Values wanted;
    for (const std::string& typed : split(condition.value, '|')) {
      wanted.push_back(required_value(column, trim(typed)));
    }
    return
        [wanted, equal = relation != "!="](double x) { return (std::ranges::count(wanted, x) > 0) == equal; };
  }
  if (relation == "!") throw bad_input("'!' is not a comparison", "Use one of = != < <= > >=.");
  // Text is ordered as its sorted levels are, which suits dates; a stray word among numbers does not.
  if (column.is_text() && looks_numeric(condition.value)) static_cast<void>(column.numbers());
  const auto place = std::ranges::lower_bound(column.levels, condition.value) - column.levels.begin();
  const double limit = column.is_text() ? value_in(column, condition.value).value_or(place - 0.5)
                                        : required_value(column, condition.value);
  return [limit, below = relation[0] == '<', or_equal = relation.size() == 2](double x) {
    return x == limit ? or_equal : (x < limit) == below;
  };
}

const Values& counts_in(const Table& table, const std::string& name) {
  const Column& column = table.column(name);
  for (Row row = 0; row < table.size(); ++row) {
    const double count = column.numbers()[row];
    if (count >= 0 && count == std::floor(count)) continue;
    throw bad_input(fmt::format("column '{}' must hold counts, but row {} holds {}", name, table.origin(row),
                                column.spell(count)),
                    "A count is a whole number from 0 up.");
  }
  return column.values;
}

}  // namespace

std::optional<double> value_in(const Column& column, std::string_view typed) {
  if (!column.is_text()) return parse_number(typed) ? parse_number(typed) : parse_truth(typed);
  const auto level = std::ranges::find(column.levels, typed);
  if (level == column.levels.end()) return std::nullopt;
  return level - column.levels.begin();
}

std::string condition_column(std::string_view condition) { return parse_condition(condition).column; }

Values test_condition(const Table& table, std::string_view text) {
  const Condition condition = parse_condition(text);
  const Column& column = table.column(condition.column);
  Values results = column.values;
  if (condition.relation == "present" || condition.relation == "missing") {
    const bool wants_missing = condition.relation == "missing";
    for (double& value : results) value = is_missing(value) == wants_missing;
    return results;
  }
  const auto holds = comparison(column, condition);
  for (double& value : results) value = is_missing(value) ? missing_value : holds(value);
  return results;
}

Table filter(const Table& table, std::string_view condition) {
  const Values holds = test_condition(table, condition);
  const Rows kept = rows_where(table.size(), [&](Row row) { return holds[row] == 1; });
  if (kept.empty()) throw refusal(fmt::format("no row has {}", condition), "Loosen the condition.");
  return table.take(kept);
}

Table expand_counts(const Table& table, const std::string& count) {
  const Values& counts = counts_in(table, count);
  double total = 0;
  for (const double units : counts) total += units;
  if (total == 0) throw bad_input(fmt::format("every count in column '{}' is 0", count));
  if (total > max_table_rows) {
    throw bad_input(fmt::format("the counts add up to {} units; the limit is {}", total, max_table_rows),
                    "Estimate on a sample or on a shorter period.");
  }
  Rows rows;
  for (Row row = 0; row < table.size(); ++row) rows.insert(rows.end(), static_cast<Row>(counts[row]), row);
  return table.take(rows);
}

Table expand_trials(const Table& table, const std::string& successes, const std::string& trials) {
  const Table units = expand_counts(table, trials);
  const Values& tried = table.column(trials).values;
  const Values& succeeded = counts_in(table, successes);
  Column outcome{.name = successes};
  for (Row row = 0; row < table.size(); ++row) {
    if (succeeded[row] > tried[row]) {
      throw bad_input(fmt::format("row {} has {} {} out of {} {}", table.origin(row), succeeded[row],
                                  successes, tried[row], trials));
    }
    for (Row trial = 0; trial < tried[row]; ++trial) outcome.values.push_back(trial < succeeded[row]);
  }
  return units.with(std::move(outcome));
}

}  // namespace elsewise
