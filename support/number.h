#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace elsewise {

/// Nothing unless the whole text is one number of this type.
template <class Number>
std::optional<Number> number_in(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace elsewise
