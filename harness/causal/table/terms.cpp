#include "harness/causal/table/terms.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/causal/table/cell.h"
#include "harness/causal/table/groups.h"
#include "harness/causal/table/rows.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

/// Splits at separators that stand outside parentheses.
Terms split_outside(const Table& table, std::string_view text, char separator) {
  if (table.has(trim(text))) return {std::string(trim(text))};
  Terms parts(1);
  int depth = 0;
  for (const char letter : text) {
    depth += (letter == '(') - (letter == ')');
    if (depth == 0 && letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  for (std::string& part : parts) part = std::string(trim(part));
  std::erase(parts, "");
  return parts;
}

struct Factor {
  enum class Kind { plain, categories, power, condition, logarithm, bands } kind = Kind::plain;
  std::string column;
  Terms arguments;
};

Factor parse_factor(const Table& table, const std::string& text) {
  using enum Factor::Kind;
  const std::size_t open = text.find('(');
  if (table.has(text) || open == std::string::npos || !text.ends_with(')')) return {plain, text};
  const std::string function = text.substr(0, open);
  const std::string inside(trim(text.substr(open + 1, text.size() - open - 2)));
  if (function == "C") return {categories, inside};
  if (function == "log") return {logarithm, inside};
  if (const std::size_t stars = inside.find("**"); function == "I" && stars != std::string::npos) {
    return {power, std::string(trim(inside.substr(0, stars))), {inside.substr(stars + 2)}};
  }
  if (function == "I") return {condition, condition_column(inside), {inside}};
  const Terms parts = split_outside(table, inside, ',');
  if (function == "cut" && parts.size() > 1) return {bands, parts[0], {parts.begin() + 1, parts.end()}};
  return {plain, text};
}

double number_in(const std::string& factor, std::string_view argument) {
  if (const auto number = parse_plain_number(trim(argument))) return *number;
  throw bad_input(fmt::format("'{}' in {} is not a number", argument, factor));
}

Column as_categories(const Column& source) {
  const Groups groups = group_by(source.values);
  Column column{.name = source.name, .values = source.values};
  for (const Row row : groups.first) {
    if (!is_missing(source.values[row])) column.levels.push_back(source.spell(source.values[row]));
  }
  for (Row row = 0; row < column.values.size(); ++row) {
    if (!is_missing(column.values[row])) column.values[row] = groups.of_row[row];
  }
  return column;
}

Column as_bands(const Column& source, const std::string& factor, const Terms& arguments) {
  Values edges;
  for (const std::string& argument : arguments) edges.push_back(number_in(factor, argument));
  std::ranges::sort(edges);
  Column column{source.name, source.numbers(), {fmt::format("below {}", edges.front())}};
  for (std::size_t i = 1; i < edges.size(); ++i) {
    column.levels.push_back(fmt::format("{} to {}", edges[i - 1], edges[i]));
  }
  column.levels.push_back(fmt::format("{} and above", edges.back()));
  for (double& value : column.values) {
    if (!is_missing(value)) value = std::ranges::upper_bound(edges, value) - edges.begin();
  }
  return column;
}

template <class Function>
Column mapped(const Column& source, const std::string& factor, Function function) {
  Column column{factor, source.numbers()};
  for (double& value : column.values) {
    if (is_missing(value)) continue;
    const double result = function(value);
    if (!std::isfinite(result)) {
      throw bad_input(fmt::format("{} has no value where {} is {}", factor, source.name, value));
    }
    value = result;
  }
  return column;
}

Column derive(const Table& table, const std::string& text, const Factor& factor) {
  using enum Factor::Kind;
  const Column& source = table.column(factor.column);
  if (factor.kind == categories) return as_categories(source);
  if (factor.kind == bands) return as_bands(source, text, factor.arguments);
  if (factor.kind == condition) return {text, test_condition(table, factor.arguments[0])};
  if (factor.kind == logarithm) return mapped(source, text, [](double x) { return std::log(x); });
  const double exponent = number_in(text, factor.arguments[0]);
  return mapped(source, text, [&](double x) { return std::pow(x, exponent); });
}

}  // namespace

Terms split_terms(const Table& table, const std::vector<std::string>& lists) {
  Terms terms;
  for (const std::string& list : lists) {
    for (const std::string& sum : split_outside(table, list, ',')) {
      for (const std::string& term : split_outside(table, sum, '+')) {
        if (std::ranges::count(terms, term) == 0) terms.push_back(term);
      }
    }
  }
  return terms;
}

Terms factors_of(const Table& table, const std::string& term) {
  const Terms factors = split_outside(table, term, ':');
  return factors.empty() ? Terms{term} : factors;
}

std::shared_ptr<const Column> evaluate(const Table& table, const std::string& factor) {
  const Factor parsed = parse_factor(table, factor);
  if (parsed.kind == Factor::Kind::plain) return table.share(factor);
  return std::make_shared<const Column>(derive(table, factor, parsed));
}

std::vector<std::string> columns_in(const Table& table, const Terms& terms) {
  std::vector<std::string> names;
  for (const std::string& term : terms) {
    for (const std::string& factor : factors_of(table, term)) {
      const std::string& name = table.column(parse_factor(table, factor).column).name;
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return names;
}

}  // namespace elsewise
