#include "harness/causal/table/cell.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "support/text.h"

namespace elsewise {
namespace {

/// The whole part of a number without its grouping marks, which must stand every three digits.
std::optional<std::string> ungrouped(std::string_view whole, char grouping_mark) {
  std::string marked(whole);
  for (const std::string_view space : {" ", "'", "\u00a0", "\u202f"}) {
    marked = replace_all(marked, space, {&grouping_mark, 1});
  }
  const auto groups = split(marked, grouping_mark);
  if (groups.size() == 1) return marked;
  const std::string_view first = std::string_view(groups[0]).substr(groups[0].starts_with('-') ? 1 : 0);
  if (first.empty() || first.size() > 3 || first.starts_with('0')) return std::nullopt;
  if (!std::all_of(groups.begin() + 1, groups.end(), [](const auto& group) { return group.size() == 3; })) {
    return std::nullopt;
  }
  std::erase(marked, grouping_mark);
  return marked;
}

}  // namespace

std::optional<double> parse_plain_number(std::string_view cell) {
  constexpr double exact_integers = 9007199254740992.0;
  if (cell.starts_with('+')) cell.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(cell.begin(), cell.end(), value);
  if (error != std::errc() || end != cell.end() || !std::isfinite(value)) return std::nullopt;
  if (std::abs(value) >= exact_integers && cell.find_first_of(".eE") == std::string_view::npos) {
    return std::nullopt;
  }
  return value + 0.0;  // -0 and 0 must be one level
}

std::optional<double> parse_number(std::string_view cell, char decimal_mark) {
  if (decimal_mark == '.' || cell.find('.') == std::string_view::npos) {
    if (const auto plain = parse_plain_number(cell)) return plain;
  }
  const bool percent = cell.ends_with('%');
  if (percent) cell = trim(cell.substr(0, cell.size() - 1));
  const std::size_t mark = cell.find(decimal_mark);
  auto digits = ungrouped(cell.substr(0, mark), decimal_mark == '.' ? ',' : '.');
  if (!digits) return std::nullopt;
  if (mark != std::string_view::npos) digits->append(".").append(cell.substr(mark + 1));
  return parse_plain_number(percent ? *digits + "e-2" : *digits);
}

std::optional<double> parse_truth(std::string_view cell) {
  const std::string word = lower(cell);
  if (word == "true" || word == "yes" || word == "y" || word == "1") return 1;
  if (word == "false" || word == "no" || word == "n" || word == "0") return 0;
  return std::nullopt;
}

bool means_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 10> words = {"",     "na",   "n/a", "#n/a", "nan",
                                                      "null", "<na>", "\\n", "-",    "."};
  return cell == "None" || std::ranges::find(words, lower(cell)) != words.end();
}

bool looks_numeric(std::string_view cell) {
  if (cell.starts_with('-') || cell.starts_with('$')) cell.remove_prefix(1);
  return cell.find_first_of("0123456789") != std::string_view::npos &&
         (cell.find_first_not_of("0123456789.,% ") == std::string_view::npos || parse_plain_number(cell));
}

}  // namespace elsewise
