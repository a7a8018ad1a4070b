// What the text of one cell means. Files and the values typed in options are read by the same rules.
#pragma once

#include <optional>
#include <string_view>

namespace elsewise {

/// A finite number as a program writes it. A whole number too long for a double is an identifier, not this.
std::optional<double> parse_plain_number(std::string_view cell);

/// A number as a spreadsheet shows it: with this decimal mark, thousands in groups, or a percent sign.
std::optional<double> parse_number(std::string_view cell, char decimal_mark = '.');

/// 1 for true, yes, y or 1 and 0 for their opposites, in any case.
std::optional<double> parse_truth(std::string_view cell);

/// True for what programs write in place of a number that they lack: nothing, NA, NaN, null and the like.
bool means_missing(std::string_view cell);

/// True for digits and marks alone, whether or not they can be read.
bool looks_numeric(std::string_view cell);

}  // namespace elsewise
