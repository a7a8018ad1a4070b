// The conventions that say what a span was: OpenTelemetry GenAI, its forerunner OpenLLMetry, OpenInference,
// and Google's ADK.
#include <fmt/format.h>

#include <algorithm>

#include "harness/dialects/dialects.h"
#include "harness/formats/trajectories/items.h"
#include "harness/formats/trajectories/readers/spans.h"

namespace elsewise {
namespace {

/// Calls `visit` with "LIST.0.", "LIST.1." and so on, for as long as an attribute begins that way.
void each_index(const Span& span, const std::string& list, const auto& visit) {
  for (int i = 0;; ++i) {
    const std::string prefix = fmt::format("{}.{}.", list, i);
    const auto next = span.attributes.lower_bound(prefix);
    if (next == span.attributes.end() || !next->first.starts_with(prefix)) return;
    visit(prefix);
  }
}

/// Messages spread over numbered attributes. OpenInference adds a level at every turn.
std::vector<Message> read_indexed_messages(const Span& span, const std::string& list) {
  std::vector<Message> messages;
  each_index(span, list, [&](const std::string& entry) {
    const std::string at = list.starts_with("llm.") ? entry + "message." : entry;
    const std::string role = span.text({at + "role"});
    Message message{.role = role_named(JsonSpan::parse(json_quote(role))),
                    .text = span.text({at + "content"}),
                    .call_id = span.text({at + "tool_call_id"})};
    each_index(span, at + "contents", [&](const std::string& part) {
      const std::string* text = span.find({part + "message_content.text"});
      add_line(message.text,
               text != nullptr ? *text : '[' + span.text({part + "message_content.type"}) + ']');
    });
    each_index(span, at + "tool_calls", [&](const std::string& call) {
      message.calls.push_back({span.text({call + "id", call + "tool_call.id"}),
                               span.text({call + "name", call + "tool_call.function.name"}),
                               span.text({call + "arguments", call + "tool_call.function.arguments"})});
    });
    messages.push_back(std::move(message));
  });
  return messages;
}

/// ADK's request is Gemini's, with the system prompt and the tools moved under `config`.
std::vector<Message> read_adk_history(const std::string& json) {
  const JsonSpan request = JsonSpan::parse(json);
  std::vector<Message> history = read_history(dialects::gemini(), request);
  if (const JsonSpan system = request["config"]["system_instruction"])
    history.insert(history.begin(), {Role::system, content_text(system)});
  return history;
}

std::vector<Message> read_messages(const Span& span, const std::string& direction,
                                   const std::string& old_name) {
  if (const std::string* json = span.find({"gen_ai." + direction + ".messages"}))
    return read_genai_messages(*json);
  std::vector<Message> messages = read_indexed_messages(span, "llm." + direction + "_messages");
  return messages.empty() ? read_indexed_messages(span, "gen_ai." + old_name) : messages;
}

std::vector<Message> read_input(const Span& span) {
  std::vector<Message> sent = read_messages(span, "input", "prompt");
  if (sent.empty()) sent = read_adk_history(span.text({"gcp.vertex.agent.llm_request"}));
  std::vector<Message> history;
  if (const std::string* system = span.find({"gen_ai.system_instructions"})) {
    history = read_genai_messages(fmt::format(R"([{{"role":"system","parts":{}}}])", *system));
    if (history.empty()) history.push_back({Role::system, *system});
  }
  for (Message& message : sent) append_message(history, std::move(message));
  return history;
}

Message read_output(const Span& span) {
  std::vector<Message> said = read_messages(span, "output", "completion");
  if (said.empty())
    said = dialects::gemini().read_item(
        JsonSpan::parse(span.text({"gcp.vertex.agent.llm_response"}))["content"]);
  std::vector<Message> reply = {{.role = Role::assistant}};
  for (Message& part : said) {
    part.role = Role::assistant;
    append_message(reply, std::move(part));
  }
  return reply.front();
}

}  // namespace

std::vector<Message> read_genai_messages(std::string_view json) {
  std::vector<Message> messages;
  for (const Fields entry : JsonSpan::parse(json).items()) {
    Message rest{.role = role_named(entry["role"]), .text = content_text(entry["content"])};
    std::vector<Message> results;
    for (const Fields part : entry["parts"].items()) {
      const JsonSpan type = part["type"];
      if (type == "tool_call") {
        rest.calls.push_back({part["id"].text(), part["name"].text(), compact_text(part["arguments"])});
      } else if (type == "tool_call_response") {
        results.push_back({.role = Role::tool,
                           .text = compact_text(part.any({"response", "result"})),
                           .call_id = part["id"].text(),
                           .name = part["name"].text(),
                           .is_error = part["is_error"].is_true()});
      } else if (type == "reasoning" || type == "thinking") {
        add_line(rest.reasoning, part["content"].text());
      } else {
        add_line(rest.text,
                 type == "text" ? part["content"].text() : '[' + part.any({"modality", "type"}).text() + ']');
      }
    }
    std::ranges::move(dialects::results_then(std::move(results), std::move(rest)),
                      std::back_inserter(messages));
  }
  return messages;
}

std::string read_span_tools(const Span& span) {
  std::vector<std::string> tools;
  each_index(span, "llm.tools",
             [&](const std::string& at) { tools.push_back(span.text({at + "tool.json_schema"})); });
  each_index(span, "llm.request.functions", [&](const std::string& at) {
    const std::string schema = span.text({at + "parameters"});
    tools.push_back(
        fmt::format(R"({{"name":{},"description":{},"parameters":{}}})", json_quote(span.text({at + "name"})),
                    json_quote(span.text({at + "description"})), JsonSpan::parse(schema) ? schema : "null"));
  });
  const std::string* listed = span.find({"gen_ai.tool.definitions"});
  return read_tools(
      JsonSpan::parse(listed != nullptr ? *listed : fmt::format("[{}]", fmt::join(tools, ","))));
}

bool is_model_span(const Span& span) {
  const std::string operation = span.text({"gen_ai.operation.name"});
  return operation == "chat" || operation == "generate_content" || operation == "text_completion" ||
         operation == "call_llm" || span.name == "call_llm" || span.text({"llm.request.type"}) == "chat" ||
         span.text({"openinference.span.kind"}) == "LLM";
}

bool is_tool_span(const Span& span) {
  // ADK sums up parallel calls in one more span, which is no call of its own.
  return (span.text({"gen_ai.operation.name"}) == "execute_tool" ||
          span.text({"openinference.span.kind"}) == "TOOL") &&
         span.text({"gen_ai.tool.name"}) != "(merged tools)";
}

LoggedCall read_model_span(const Span& span) {
  const auto count = [&](std::initializer_list<std::string_view> keys) {
    return read_count(JsonSpan::parse(span.text(keys)));
  };
  const Usage usage{
      count({"gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"}),
      count({"gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"})};
  return {.history = read_input(span),
          .reply = read_output(span),
          .failure = span.failure,
          .occasion = {.name = span.text({"gen_ai.request.model", "gen_ai.response.model", "llm.model_name"}),
                       .usage = usage},
          .tools = read_span_tools(span)};
}

ToolUse read_tool_span(const Span& span) {
  const std::string* name = span.find({"gen_ai.tool.name", "tool.name"});
  const std::string* arguments = span.find(
      {"gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "tool_arguments", "input.value"});
  const std::string* result = span.find(
      {"gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "tool_response", "output.value"});
  return {.call = {span.text({"gen_ai.tool.call.id", "tool_call.id", "tool.id"}),
                   name != nullptr ? *name : span.name, arguments != nullptr ? *arguments : ""},
          .result = result != nullptr ? std::optional(*result) : std::nullopt,
          .is_error = span.failure.has_value()};
}

}  // namespace elsewise
