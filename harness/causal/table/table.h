// A table in memory, one row a unit. Every cell is a double, so that estimators read one kind of array: a
// text column holds indexes into its sorted levels. Columns are shared and never change, which makes a table
// cheap to copy and safe to read from many threads. A table of counts is expanded into units when it is
// read, so no estimator knows about counts and both forms give the same answer.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace elsewise {

using Row = std::uint32_t;
using Rows = std::vector<Row>;
using Values = std::vector<double>;

constexpr std::size_t max_table_rows = 50'000'000;
constexpr double missing_value = std::numeric_limits<double>::quiet_NaN();
inline bool is_missing(double value) { return std::isnan(value); }

struct Column {
  std::string name;
  Values values;
  std::vector<std::string> levels;  // empty for a column of numbers

  [[nodiscard]] bool is_text() const { return !levels.empty(); }
  /// One of `values` as the user would write it.
  [[nodiscard]] std::string spell(double value) const;
  /// The values; bad input, naming a cell that is no number, if the column is text.
  [[nodiscard]] const Values& numbers() const;
};

/// An empty cell is missing.
Column text_column(std::string name, const std::vector<std::string_view>& cells);

class Table {
 public:
  Table() = default;
  /// The columns must be equally long.
  explicit Table(std::vector<Column> columns);

  [[nodiscard]] std::size_t size() const { return columns_.empty() ? 0 : columns_.front()->values.size(); }
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] bool has(std::string_view name) const;
  /// Bad input, with the nearest name, unless exactly one column has this one.
  [[nodiscard]] const Column& column(std::string_view name) const { return *share(name); }
  [[nodiscard]] const std::shared_ptr<const Column>& share(std::string_view name) const;
  /// The row's place, from 1, in the table as it was first made.
  [[nodiscard]] std::size_t origin(std::size_t row) const { return (origins_ ? (*origins_)[row] : row) + 1; }

  /// With this column added, or in place of the one of its name.
  [[nodiscard]] Table with(Column column) const;
  [[nodiscard]] Table select(const std::vector<std::string>& names) const;
  /// These rows in this order; a row may repeat.
  [[nodiscard]] Table take(const Rows& rows) const;

 private:
  std::vector<std::shared_ptr<const Column>> columns_;
  std::shared_ptr<const Rows> origins_;
};

template <class Predicate>
Rows rows_where(std::size_t size, Predicate keeps) {
  Rows rows;
  for (Row row = 0; row < size; ++row) {
    if (keeps(row)) rows.push_back(row);
  }
  return rows;
}

inline Rows all_rows(std::size_t size) {
  return rows_where(size, [](Row) { return true; });
}

template <class Value>
std::vector<Value> take(const std::vector<Value>& values, const Rows& rows) {
  std::vector<Value> taken;
  taken.reserve(rows.size());
  for (const Row row : rows) taken.push_back(values[row]);
  return taken;
}

/// True if every value is 0, 1 or missing.
bool is_binary(const Values& values);

double mean(const Values& values);

/// Bad input, naming a row, unless the column has a value in every row.
const Column& complete_column(const Table& table, const std::string& name);

}  // namespace elsewise
