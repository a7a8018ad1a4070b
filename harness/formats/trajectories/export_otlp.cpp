// A model span's input holds only what is new since the call before it. Whole histories would make a trace
// as large as the square of its run.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/formats/trajectories/export.h"
#include "harness/formats/trajectories/notes.h"

namespace elsewise {
namespace {

constexpr int internal_kind = 1;
constexpr int client_kind = 3;
constexpr int error_status = 2;

/// OTLP's list of typed values for an object of strings and integers. Anything else is written as JSON text.
Json write_attributes(const Json& values) {
  Json list = Json::array();
  for (const auto& [key, value] : values.items()) {
    const std::string text = value.is_string() ? value.get<std::string>() : dump(value);
    list.push_back(
        {{"key", key}, {"value", {{value.is_number_integer() ? "intValue" : "stringValue", text}}}});
  }
  return list;
}

Json write_message(const Message& message) {
  Json parts = Json::array();
  if (!message.reasoning.empty()) parts.push_back({{"type", "reasoning"}, {"content", message.reasoning}});
  if (message.role == Role::tool) {
    parts.push_back({{"type", "tool_call_response"},
                     {"id", message.call_id},
                     {"name", message.name},
                     {"response", message.text},
                     {"is_error", message.is_error}});
  } else if (!message.text.empty()) {
    parts.push_back({{"type", "text"}, {"content", message.text}});
  }
  for (const ToolCall& call : message.calls) {
    const Json exact = exact_arguments(call);
    parts.push_back({{"type", "tool_call"},
                     {"id", call.id},
                     {"name", call.name},
                     {"arguments", exact.is_null() ? Json(call.arguments) : exact}});
  }
  return {{"role", name_of(message.role)}, {"parts", std::move(parts)}};
}

Json write_messages(const std::vector<Message>& messages) {
  Json list = Json::array();
  std::ranges::transform(messages, std::back_inserter(list), write_message);
  return list;
}

Json model_attributes(const Step& step) {
  Json reply = write_message(step.reply);
  reply["role"] = "assistant";
  reply["finish_reason"] = step.is_error ? "error" : step.reply.calls.empty() ? "stop" : "tool_call";
  return {{"gen_ai.operation.name", "chat"},
          {"gen_ai.request.model", step.name},
          {"gen_ai.input.messages", write_messages(step.input)},
          {"gen_ai.output.messages", Json::array({std::move(reply)})},
          {"gen_ai.usage.input_tokens", step.usage.input_tokens},
          {"gen_ai.usage.output_tokens", step.usage.output_tokens}};
}

Json tool_attributes(const Step& step) {
  Json values = {{"gen_ai.operation.name", "execute_tool"},
                 {"gen_ai.tool.name", step.name},
                 {"gen_ai.tool.call.id", step.call_id},
                 {"gen_ai.tool.call.arguments", step.arguments}};
  if (step.has_result) values["gen_ai.tool.call.result"] = step.result;
  return values;
}

Json root_attributes(const Run& run) {
  Json notes = run_notes(run);
  for (const Step& step : run.steps) {
    if (step.kind == StepKind::aside && !step.input.empty())
      notes["closing"].push_back(
          {{"conversation", step.conversation}, {"messages", write_messages(step.input)}});
  }
  Json tools = offered_tools(run);
  for (Json& tool : tools) tool["type"] = "function";
  return {
      {"gen_ai.operation.name", "invoke_agent"}, {"gen_ai.tool.definitions", tools}, {"elsewise.run", notes}};
}

struct Period {
  std::int64_t start_ms = 0;
  std::int64_t end_ms = 0;
};

/// The root span has the number 0.
Json write_span(const Run& run, int number, const std::string& name, Period period, const Json& values) {
  const auto span_id = [&](int n) {
    return sha256(fmt::format("{}/{}", run.info.id, n)).hex().substr(0, 16);
  };
  Json span = {{"traceId", sha256(run.info.id).hex().substr(0, 32)},
               {"spanId", span_id(number)},
               {"name", values["gen_ai.operation.name"].get<std::string>() + ' ' + name},
               {"kind", values["gen_ai.operation.name"] == "chat" ? client_kind : internal_kind},
               {"startTimeUnixNano", fmt::format("{}000000", period.start_ms)},
               {"endTimeUnixNano", fmt::format("{}000000", period.end_ms)},
               {"attributes", write_attributes(values)}};
  if (number > 0) span["parentSpanId"] = span_id(0);
  return span;
}

}  // namespace

Json otlp_resource_spans(const Run& run) {
  const auto timed = std::ranges::find_if(run.steps, [](const Step& step) { return step.time_ms > 0; });
  const std::int64_t first_ms = timed == run.steps.end() ? run.info.created_ms : timed->time_ms;
  Period whole{first_ms, first_ms};
  Json spans = Json::array();
  for (const Step& step : run.steps) {
    if (step.kind == StepKind::aside) continue;
    // A span must have a time; a step without one goes just after the last.
    const std::int64_t start_ms = step.time_ms > 0 ? step.time_ms : whole.end_ms + 1;
    const Period period{start_ms, start_ms + step.duration_ms};
    whole = {std::min(whole.start_ms, period.start_ms), std::max(whole.end_ms, period.end_ms)};
    Json values = step.kind == StepKind::model ? model_attributes(step) : tool_attributes(step);
    values["elsewise.step"] = step_notes(step);
    spans.push_back(write_span(run, step.number, step.name, period, values));
    if (step.is_error) spans.back()["status"] = {{"code", error_status}};
  }
  spans.push_back(write_span(run, 0, run.info.name, whole, root_attributes(run)));
  const Json scope = {{"scope", {{"name", "elsewise"}}}, {"spans", std::move(spans)}};
  return {{"resource", {{"attributes", write_attributes({{"service.name", "elsewise"}})}}},
          {"scopeSpans", Json::array({scope})}};
}

}  // namespace elsewise
