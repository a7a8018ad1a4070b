#include "harness/formats/tables/cells.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/causal/models/parallel.h"
#include "harness/causal/table/cell.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

template <class Parse>
std::optional<Values> parse_all(const Cells& cells, Parse parse) {
  Values values;
  values.reserve(cells.size());
  const bool parsed = cells.all([&](std::string_view cell) {
    const std::optional<double> value = parse(cell);
    values.push_back(value.value_or(missing_value));
    return value || means_missing(cell);
  });
  return parsed ? std::optional(std::move(values)) : std::nullopt;
}

/// Which decimal marks a column's cells allow.
struct Marks {
  bool point = true;
  bool comma = true;
  bool has_comma = false;
};

Marks marks_of(const Cells& cells) {
  Marks marks;
  cells.all([&](std::string_view cell) {
    if (std::ranges::none_of(cell, [](char c) { return c == '.' || c == ','; }) || cell == ".") return true;
    marks.point = marks.point && parse_number(cell, '.');
    marks.comma = marks.comma && parse_number(cell, ',');
    marks.has_comma = marks.has_comma || cell.find(',') != std::string_view::npos;
    return marks.point && marks.comma;
  });
  return marks;
}

/// "1,234" alone could be either. The file's other columns decide, then its delimiter.
std::optional<char> decimal_mark_of(const Marks& own, const std::vector<Marks>& all, bool semicolons) {
  if (own.point != own.comma) return own.point ? '.' : ',';
  const bool points = std::ranges::any_of(all, [](Marks marks) { return marks.point && !marks.comma; });
  const bool commas = std::ranges::any_of(all, [](Marks marks) { return marks.comma && !marks.point; });
  if (!own.has_comma) return commas && !points && semicolons ? ',' : '.';
  if (points != commas) return points ? '.' : ',';
  return semicolons ? std::optional(',') : std::nullopt;
}

Column typed_column(const Cells& cells, std::optional<char> mark) {
  std::optional<Values> values;
  if (mark) values = parse_all(cells, [&](std::string_view cell) { return parse_number(cell, *mark); });
  if (!values) values = parse_all(cells, parse_truth);
  if (values) return {cells.name(), std::move(*values)};
  std::vector<std::string_view> texts;
  texts.reserve(cells.size());
  cells.all([&](std::string_view cell) { return texts.push_back(cell), true; });
  return text_column(cells.name(), texts);
}

}  // namespace

std::string_view trim_cell(std::string_view cell) {
  const auto plain = [](char byte) { return byte > ' ' && byte <= '~'; };
  if (cell.empty() || (plain(cell.front()) && plain(cell.back()))) return cell;
  constexpr std::string_view no_break = "\u00a0";
  cell = trim(cell);
  while (cell.starts_with(no_break)) cell = trim(cell.substr(no_break.size()));
  while (cell.ends_with(no_break)) cell = trim(cell.substr(0, cell.size() - no_break.size()));
  return cell;
}

void Cells::add(std::string_view cell) {
  if (++size_ > max_table_rows) {
    throw bad_input(fmt::format("the table has more than {} rows", max_table_rows), "Estimate on a sample.");
  }
  for (const char byte : trim_cell(cell)) bytes_.push_back(byte == '\0' ? ' ' : byte);
  bytes_.push_back('\0');
}

void Cells::pad_to(std::size_t size) {
  while (size_ < size) add({});
}

Table typed_table(Sheet sheet, std::optional<char> decimal_mark) {
  std::vector<Marks> marks;
  marks.reserve(sheet.columns.size());
  for (const Cells& cells : sheet.columns) marks.push_back(marks_of(cells));
  std::vector<Column> columns(sheet.columns.size());
  parallel_for(columns.size(), 0, [&](std::size_t i) {
    const Cells cells = std::move(sheet.columns[i]);  // freed as soon as it is typed
    const auto mark = decimal_mark ? decimal_mark : decimal_mark_of(marks[i], marks, sheet.semicolons);
    columns[i] = typed_column(cells, mark);
  });
  return Table(std::move(columns));
}

}  // namespace elsewise
