// OpenTelemetry spans, whichever exporter wrote them and whichever convention names their attributes.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/formats/trajectories/threads.h"

namespace elsewise {

struct Span {
  std::string trace;
  std::string id;
  std::string parent;
  std::string name;
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::optional<std::string> failure;
  std::map<std::string, std::string> attributes;  // structured values as JSON

  /// The first of these attributes that it has, or null.
  [[nodiscard]] const std::string* find(std::initializer_list<std::string_view> keys) const;
  [[nodiscard]] std::string text(std::initializer_list<std::string_view> keys) const;
};

/// True for an OTLP or Tempo export, a Jaeger trace, or one span of a flat list.
bool holds_spans(const Fields& record);
std::vector<Span> spans_in(const Fields& record);

bool is_model_span(const Span& span);
bool is_tool_span(const Span& span);
LoggedCall read_model_span(const Span& span);
ToolUse read_tool_span(const Span& span);
std::string read_span_tools(const Span& span);
/// A list of messages with parts, as the GenAI conventions write it.
std::vector<Message> read_genai_messages(std::string_view json);

}  // namespace elsewise
