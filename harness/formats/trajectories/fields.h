// The values that every kind of log has, each in many spellings.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/dialects/content.h"
#include "harness/run/run.h"
#include "support/json_span.h"

namespace elsewise {

using dialects::add_line;
using dialects::content_text;
using dialects::role_named;

/// An object's members, found in one scan so that looking up several does not cross a long value again.
class Fields {
 public:
  Fields() = default;
  Fields(JsonSpan object) : whole_(object), members_(object.members()) {}

  [[nodiscard]] JsonSpan whole() const { return whole_; }
  JsonSpan operator[](std::string_view key) const;
  /// The first of these members that has a value.
  [[nodiscard]] JsonSpan any(std::initializer_list<std::string_view> keys) const;

 private:
  JsonSpan whole_;
  std::vector<std::pair<JsonSpan, JsonSpan>> members_;
};

/// A string's contents, or any other value without the spaces that a file's layout put in it.
std::string compact_text(JsonSpan value);

/// Also from "12" and 12.0, as logs that have been through a data frame have it; 0 for anything else.
std::int64_t read_count(JsonSpan number);
/// Milliseconds since 1970 of an ISO 8601 time, which is UTC unless it says otherwise; 0 for anything else.
std::int64_t read_time(JsonSpan time);
/// Input tokens include cached ones.
Usage read_usage(const Fields& usage);
/// A reward of 1 or more passes. Nothing where it is not a number.
std::optional<Outcome> read_reward(JsonSpan reward);
/// Any provider's tool definitions as `Run::tools` has them.
std::string read_tools(JsonSpan definitions);
/// "gpt-4o" for "openai/gpt-4o", as frameworks that route by prefix write it.
std::string without_provider(std::string_view model);

}  // namespace elsewise
