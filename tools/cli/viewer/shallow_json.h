#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "support/error.h"
#include "support/json.h"
#include "support/text.h"

namespace elsewise::viewer {

/// Parses a JSON object. Copying and writing JSON recurse, so one nested past any real use is refused.
inline Json parse_shallow(const std::string& text, const std::string& source) {
  constexpr int max_depth = 200;
  const auto limit_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > max_depth) throw bad_input(source + " is nested too deeply");
    return true;
  };
  const std::string fault = source + " is not one JSON object in UTF-8";
  try {
    Json json = Json::parse(text, limit_depth);
    if (!json.is_object()) throw bad_input(fault);
    return json;
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw bad_input(fault + ": " + excerpt(cause.substr(cause.find(']') + 1), 160));
  }
}

}  // namespace elsewise::viewer
