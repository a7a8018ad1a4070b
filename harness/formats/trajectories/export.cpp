#include "harness/formats/trajectories/export.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/formats/trajectories/fields.h"

namespace elsewise {

Json exact_arguments(const ToolCall& call) {
  const Json parsed = parsed_or_null(call.arguments);
  return parsed.is_object() && dump(parsed) == call.arguments ? parsed : Json();
}

Json parsed_or_null(const std::string& text) {
  // JsonSpan limits the depth, which the parser and the writer after it would take on the stack.
  const Json parsed = JsonSpan::parse(text) ? Json::parse(text, nullptr, false) : Json();
  return parsed.is_discarded() ? Json() : parsed;
}

Json offered_tools(const Run& run) {
  std::string tools = run.tools;
  const auto first = std::ranges::find(run.steps, StepKind::model, &Step::kind);
  if (tools.empty() && first != run.steps.end())
    tools = read_tools(JsonSpan::parse(first->http.request.bytes())["tools"]);
  const Json parsed = parsed_or_null(tools);
  return parsed.is_array() ? parsed : Json::array();
}

}  // namespace elsewise
