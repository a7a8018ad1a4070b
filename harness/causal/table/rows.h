// Choosing a table's rows, and turning counts into rows.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "harness/causal/table/table.h"

namespace elsewise {

/// How `column` holds what the user typed; nothing if it cannot hold it.
std::optional<double> value_in(const Column& column, std::string_view typed);

/// The column that a condition is about.
std::string condition_column(std::string_view condition);

/// 1 where a condition holds, 0 where not, and missing where its column is. A condition is "x present",
/// "x missing", or x, one of = != < <= > >=, and a value; "x=a|b" takes either value.
Values test_condition(const Table& table, std::string_view condition);

/// The rows where the condition holds.
Table filter(const Table& table, std::string_view condition);

/// Each row as many times as its column `count` says.
Table expand_counts(const Table& table, const std::string& count);

/// Each row as `trials` rows, of which the first `successes` hold 1 in that column and the others 0.
Table expand_trials(const Table& table, const std::string& successes, const std::string& trials);

}  // namespace elsewise
