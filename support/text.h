#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace elsewise {

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// "1 step", "2 steps".
std::string counted(long long count, std::string_view noun);

/// The text on one line of at most `width` characters.
std::string excerpt(std::string_view text, std::size_t width);

/// The text with every control character but newline and tab spelt out, so that it cannot drive a terminal.
std::string printable(std::string_view text);

/// One word of a POSIX shell command.
std::string shell_quote(std::string_view word);

/// "Did you mean 'x'?" for the nearest of `known`, or a list of them where none is near.
std::string suggest(std::string_view typed, const std::vector<std::string>& known);

/// Rows set in aligned columns, each line indented by two spaces.
std::string columns(const std::vector<std::vector<std::string>>& rows);

}  // namespace elsewise
