#include "harness/causal/table/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "harness/causal/table/cell.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {

std::string Column::spell(double value) const {
  if (is_missing(value)) return "(missing)";
  return is_text() ? levels[static_cast<std::size_t>(value)] : fmt::format("{}", value);
}

const Values& Column::numbers() const {
  if (!is_text()) return values;
  const auto word = std::ranges::find_if(
      levels, [](const std::string& cell) { return !looks_numeric(cell) && !means_missing(cell); });
  if (word != levels.end()) {
    throw bad_input(fmt::format("column '{}' must hold numbers, but holds '{}'", name, excerpt(*word, 40)),
                    "Correct that cell, or empty it if the value is unknown.");
  }
  const auto odd = std::ranges::find_if(
      levels, [](const std::string& cell) { return looks_numeric(cell) && !parse_plain_number(cell); });
  throw bad_input(fmt::format("column '{}' holds '{}', which can be read in more than one way", name,
                              excerpt(odd == levels.end() ? levels.front() : *odd, 40)),
                  "Name the decimal mark with --decimal, and write every number of the column in one style.");
}

Column text_column(std::string name, const std::vector<std::string_view>& cells) {
  std::unordered_map<std::string_view, double> codes;
  for (const std::string_view cell : cells) codes.try_emplace(cell, missing_value);
  Column column{.name = std::move(name)};
  for (const auto& [level, code] : codes) {
    if (!level.empty()) column.levels.emplace_back(level);
  }
  std::ranges::sort(column.levels);
  for (std::size_t code = 0; code < column.levels.size(); ++code) codes[column.levels[code]] = code;
  column.values.reserve(cells.size());
  for (const std::string_view cell : cells) column.values.push_back(codes[cell]);
  return column;
}

Table::Table(std::vector<Column> columns) {
  for (Column& column : columns) columns_.push_back(std::make_shared<const Column>(std::move(column)));
}

std::vector<std::string> Table::names() const {
  std::vector<std::string> names;
  names.reserve(columns_.size());
  for (const auto& column : columns_) names.push_back(column->name);
  return names;
}

bool Table::has(std::string_view name) const {
  return std::ranges::any_of(columns_, [&](const auto& column) { return column->name == name; });
}

const std::shared_ptr<const Column>& Table::share(std::string_view name) const {
  const auto named = [&](const auto& column) { return column->name == name; };
  const auto found = std::ranges::find_if(columns_, named);
  if (found == columns_.end()) {
    throw bad_input(fmt::format("the table has no column '{}'", name), suggest(name, names()));
  }
  if (std::any_of(found + 1, columns_.end(), named)) {
    throw bad_input(fmt::format("the table has more than one column '{}'", name), "Rename all but one.");
  }
  return *found;
}

Table Table::with(Column column) const {
  Table table = *this;
  std::erase_if(table.columns_, [&](const auto& old) { return old->name == column.name; });
  table.columns_.push_back(std::make_shared<const Column>(std::move(column)));
  return table;
}

Table Table::select(const std::vector<std::string>& names) const {
  Table table;
  table.origins_ = origins_;
  for (const std::string& name : names) {
    if (!table.has(name)) table.columns_.push_back(share(name));
  }
  return table;
}

Table Table::take(const Rows& rows) const {
  if (rows.size() == size() && rows == all_rows(size())) return *this;
  Table table;
  table.origins_ = std::make_shared<const Rows>(origins_ ? elsewise::take(*origins_, rows) : rows);
  for (const auto& column : columns_) {
    table.columns_.push_back(std::make_shared<const Column>(
        Column{column->name, elsewise::take(column->values, rows), column->levels}));
  }
  return table;
}

bool is_binary(const Values& values) {
  return std::ranges::all_of(values,
                             [](double value) { return value == 0 || value == 1 || is_missing(value); });
}

double mean(const Values& values) { return std::reduce(values.begin(), values.end()) / values.size(); }

const Column& complete_column(const Table& table, const std::string& name) {
  const Column& column = table.column(name);
  const auto gap = std::ranges::find_if(column.values, is_missing);
  if (gap == column.values.end()) return column;
  throw bad_input(
      fmt::format("row {} has no value for '{}'", table.origin(gap - column.values.begin()), name),
      fmt::format("Fill it in, or leave such rows out with --where '{} present'.", name));
}

}  // namespace elsewise
