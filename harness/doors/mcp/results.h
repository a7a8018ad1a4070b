// Between an MCP response and a step's value.
//
// People think of a tool's result as its text, and that is what they type after --result. But a tool with an
// output schema must also return `structuredContent`, which clients validate and some show to the model in
// place of the text. So the structure is worked out from the text and the schema, and the two cannot
// disagree. A result that would not come back the same from its text is kept whole, as JSON.
#pragma once

#include <string>

#include "harness/doors/harness.h"
#include "support/json_span.h"

namespace elsewise::mcp {

/// `tool` is the entry of tools/list for the tool that was called, if there is one.
ToolValue value_of(JsonSpan request, JsonSpan response, JsonSpan tool);
/// Throws Error if the value cannot be made to fit the tool's output schema.
std::string response_for(JsonSpan request, const ToolValue& value, JsonSpan tool);

}  // namespace elsewise::mcp
