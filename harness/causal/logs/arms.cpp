#include "harness/causal/logs/arms.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/causal/table/cell.h"
#include "harness/causal/table/groups.h"
#include "harness/causal/table/rows.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

bool names_a_control(const std::string& label) {
  constexpr std::array words = {"control", "baseline", "placebo", "untreated", "without",
                                "off",     "disabled", "none",    "no"};
  return std::ranges::count(words, lower(label)) > 0;
}

Values values_present(const Column& column) {
  Values present = take(column.values, group_by(column.values).first);
  std::erase_if(present, [&](double value) {
    if (is_missing(value)) return true;
    const std::string label = column.spell(value);
    return means_missing(label) && !names_a_control(label);
  });
  return present;
}

std::string listed(const Column& column, const Values& values) {
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < std::min<std::size_t>(values.size(), 40); ++i)
    labels.push_back(column.spell(values[i]));
  return excerpt(fmt::format("{}", fmt::join(labels, ", ")), 80);
}

std::optional<double> named_value(const Column& column, const std::string& typed) {
  if (typed.empty()) return std::nullopt;
  if (const auto value = value_in(column, typed)) return value;
  throw bad_input(fmt::format("column '{}' has no value '{}'", column.name, typed),
                  suggest(typed, column.levels));
}

/// The control's value, where nobody named an arm.
double plain_control(const Column& column, const Values& present) {
  if (!column.is_text() && is_binary(present)) return 0;
  const auto is_control = [&](double value) { return names_a_control(column.spell(value)); };
  if (present.size() == 2 && std::ranges::count_if(present, is_control) == 1) {
    return *std::ranges::find_if(present, is_control);
  }
  if (present.size() < 2) {
    throw refusal(
        fmt::format("an arm is empty: column '{}' holds only {}", column.name, listed(column, present)),
        "An effect needs rows of both arms.");
  }
  throw bad_input(
      fmt::format("it is not plain which rows were treated: column '{}' holds {}", column.name,
                  listed(column, present)),
      fmt::format("Name the arms with --treated and --control, or split an amount as in 'I({}>0)'.",
                  column.name));
}

}  // namespace

Arms arms_of(const Table& table, const Question& question) {
  const auto column = evaluate(table, question.treatment);
  const Values present = values_present(*column);
  std::array named = {named_value(*column, question.control), named_value(*column, question.treated)};
  if (!named[control_arm] && !named[treated_arm]) named[control_arm] = plain_control(*column, present);
  if (named[control_arm] == named[treated_arm])
    throw bad_input("--treated and --control name the same value");

  // An arm without a name takes every other value.
  const double rest = !named[control_arm] ? control_arm : !named[treated_arm] ? treated_arm : Arms::neither;
  Arms arms{.of_row = column->values};
  for (double& value : arms.of_row) {
    if (value == named[control_arm] || value == named[treated_arm]) {
      value = value == named[treated_arm];
    } else if (!is_missing(value)) {
      value = std::ranges::binary_search(present, value) ? rest : missing_value;
    }
  }
  for (const std::size_t arm : both_arms) {
    Values own = named[arm] ? Values{*named[arm]} : present;
    std::erase(own, named[1 - arm]);
    arms.labels[arm] = listed(*column, own);
  }
  return arms;
}

}  // namespace elsewise
