#include "harness/dialects/chat_request.h"

#include <algorithm>
#include <set>

#include "harness/dialects/compose.h"

namespace elsewise {
namespace {

using namespace dialects;

constexpr std::string_view missing_result = "(no result was recorded)";

std::string write_call(const ToolCall& call) {
  const std::string arguments = json_quote(call.arguments.empty() ? "{}" : call.arguments);
  return object_of({{"id", json_quote(call.id)},
                    {"type", R"("function")"},
                    {"function", object_of({{"name", json_quote(call.name)}, {"arguments", arguments}})}});
}

std::string write_tool(JsonSpan tool) {
  const auto given = [&](std::string_view key) { return tool[key].has_value() ? tool[key].raw() : ""; };
  const std::string function = object_of(
      {{"name", given("name")}, {"description", given("description")}, {"parameters", given("parameters")}});
  return object_of({{"type", R"("function")"}, {"function", function}});
}

/// Takes the result that answers `call`: the one with its id, or else the first where either has none.
std::string take_result(std::vector<Message>& results, const ToolCall& call) {
  auto found = std::ranges::find(results, call.id, &Message::call_id);
  if (found == results.end()) {
    found =
        std::ranges::find_if(results, [&](const Message& m) { return m.call_id.empty() || call.id.empty(); });
  }
  if (found == results.end()) return std::string(missing_result);
  std::string text = std::move(found->text);
  results.erase(found);
  return text;
}

std::vector<Message> paired(const std::vector<Message>& messages) {
  std::vector<Message> out;
  std::set<std::string> ids;
  for (auto next = messages.begin(); next != messages.end();) {
    const std::size_t asker = out.size();
    if (next->role != Role::tool) out.push_back(*next++);
    std::vector<Message> results;
    while (next != messages.end() && next->role == Role::tool) results.push_back(*next++);
    for (std::size_t i = 0; asker < out.size() && i < out[asker].calls.size(); ++i) {
      ToolCall& call = out[asker].calls[i];
      std::string text = take_result(results, call);
      for (auto n = ids.size(); call.id.empty() || !ids.insert(call.id).second; ++n) {
        call.id = "call_" + std::to_string(n);
      }
      out.push_back({.role = Role::tool, .text = std::move(text), .call_id = call.id});
    }
    for (const Message& unasked : results) out.push_back({.role = Role::user, .text = unasked.text});
  }
  return out;
}

}  // namespace

std::string write_chat_message(const Message& message) {
  std::vector<std::string> calls;
  std::ranges::transform(message.calls, std::back_inserter(calls), write_call);
  const char* role = message.role == Role::system      ? "system"
                     : message.role == Role::assistant ? "assistant"
                     : message.role == Role::tool      ? "tool"
                                                       : "user";
  return object_of({{"role", json_quote(role)},
                    {"tool_call_id", message.role == Role::tool ? json_quote(message.call_id) : ""},
                    {"content", message.text.empty() && !calls.empty() ? "null" : json_quote(message.text)},
                    {"tool_calls", calls.empty() ? "" : array_of(calls)}});
}

std::string write_chat_request(std::string_view model, std::string_view tools_json,
                               const std::vector<Message>& messages) {
  std::vector<std::string> items;
  std::ranges::transform(paired(messages), std::back_inserter(items), write_chat_message);
  const std::vector<std::string> tools = edit_items(JsonSpan::parse(tools_json), write_tool);
  return object_of({{"model", json_quote(model)},
                    {"messages", array_of(items)},
                    {"tools", tools.empty() ? "" : array_of(tools)}});
}

}  // namespace elsewise
