// Runs in the formats that other tools read. Both come back through `import` as the same steps.
#pragma once

#include "harness/run/run.h"
#include "support/json.h"

namespace elsewise {

/// An ATIF 1.8 trajectory, with every conversation but the first embedded as a sub-agent's.
Json atif_trajectory(const Run& run);
/// One OTLP `ResourceSpans`: a trace with a span a step, named by the GenAI conventions.
Json otlp_resource_spans(const Run& run);

/// Null for text that is not strict JSON.
Json parsed_or_null(const std::string& text);
/// A call's arguments as an object, if writing that out spells them exactly as the model did; else null.
Json exact_arguments(const ToolCall& call);
/// The tools that the model was offered, as {name, description, parameters}.
Json offered_tools(const Run& run);

}  // namespace elsewise
