#pragma once

#include <doctest/doctest.h>

#include <string>

#include "harness/dialects/dialect.h"
#include "support/text.h"

namespace elsewise::testing {

inline JsonSpan json(std::string_view text) {
  const JsonSpan value = JsonSpan::parse(text);
  REQUIRE_MESSAGE(value, "not JSON: " << text);
  return value;
}

/// True if both texts are the same JSON value, however they are spaced and ordered.
inline bool same(std::string_view left, std::string_view right) {
  INFO(left);
  return canonical(json(left)) == canonical(json(right));
}

inline std::string stream_of(std::initializer_list<std::string_view> events) {
  std::string stream;
  for (const std::string_view event : events) stream.append("data: ").append(event).append("\n\n");
  return stream;
}

inline std::string shout(std::string_view text) { return std::string(text) + "!"; }
inline std::string erase(std::string_view /*text*/) { return ""; }

inline Recall recall_from(std::vector<EarlierCall> calls) {
  return [calls = std::move(calls)](std::string_view id) -> std::optional<EarlierCall> {
    for (const EarlierCall& call : calls) {
      if (call.answer.find(id) != std::string::npos) return call;
    }
    return std::nullopt;
  };
}

}  // namespace elsewise::testing
