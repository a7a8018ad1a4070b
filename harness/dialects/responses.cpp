// OpenAI Responses. A conversation is a flat list of items, and a reply is several of them.
#include <algorithm>
#include <array>

#include "harness/dialects/compose.h"
#include "harness/dialects/content.h"
#include "harness/dialects/dialects.h"
#include "harness/dialects/events.h"
#include "harness/dialects/responses_reply.h"

namespace elsewise::dialects {
namespace {

/// The calls that a client runs. The provider runs all others, such as "web_search_call" and "mcp_call".
constexpr std::array<std::string_view, 6> client_calls = {"function_call",    "custom_tool_call",
                                                          "local_shell_call", "shell_call",
                                                          "apply_patch_call", "computer_call"};

bool is_call(std::string_view type) { return std::ranges::find(client_calls, type) != client_calls.end(); }

bool is_result(std::string_view type) {
  constexpr std::string_view suffix = "_output";
  return type.ends_with(suffix) && is_call(type.substr(0, type.size() - suffix.size()));
}

bool is_last_event(JsonSpan event) {
  const JsonSpan type = event["type"];
  return type == "response.completed" || type == "response.incomplete" || type == "response.failed";
}

ToolCall read_call(JsonSpan item, const std::string& type) {
  const JsonSpan written = either(item, "arguments", "input");
  return {.id = either(item, "call_id", "id").text(),
          .name = item["name"].has_value() ? item["name"].text() : type.substr(0, type.rfind("_call")),
          .arguments = (written ? written : either(item, "action", "operation")).text()};
}

std::string result_text(JsonSpan item) {
  if (item["type"] != "shell_call_output") return content_text(item["output"]);
  std::string text;
  for (const JsonSpan command : item["output"].items()) {
    add_line(text, command["stdout"].text());
    add_line(text, command["stderr"].text());
  }
  return text;
}

std::optional<Message> read_message(JsonSpan item) {
  const std::string type = item["type"].text();
  if (is_call(type)) return Message{.role = Role::assistant, .calls = {read_call(item, type)}};
  if (is_result(type)) {
    return Message{
        .role = Role::tool, .text = result_text(item), .call_id = either(item, "call_id", "id").text()};
  }
  if (type == "reasoning") {
    Message thought{.role = Role::assistant, .reasoning = content_text(item["summary"])};
    add_line(thought.reasoning, content_text(item["content"]));
    return thought;
  }
  if (!item["role"] || !item["content"]) return std::nullopt;
  return Message{.role = role_named(item["role"]), .text = content_text(item["content"])};
}

/// The response that an answer ends with, or absent.
JsonSpan final_response(const Events& events) {
  for (const JsonSpan event : events.values()) {
    if (is_last_event(event)) return event["response"];
    if (event["output"].is_array() && !event["type"]) return event;
  }
  return {};
}

/// Some servers leave the last event's output empty, having sent each item already.
std::vector<JsonSpan> output_items(const Events& events) {
  std::vector<JsonSpan> items;
  for (const JsonSpan event : events.values()) {
    if (event["type"] == "response.output_item.done") items.push_back(event["item"]);
  }
  std::vector<JsonSpan> listed = final_response(events)["output"].items();
  return listed.size() >= items.size() ? listed : items;
}

void add_output(Message& reply, const Message& piece) {
  if (piece.role == Role::tool) {  // the provider ran this call itself
    std::erase_if(reply.calls, [&](const ToolCall& call) { return call.id == piece.call_id; });
    return;
  }
  add_line(reply.text, piece.text);
  add_line(reply.reasoning, piece.reasoning);
  reply.calls.insert(reply.calls.end(), piece.calls.begin(), piece.calls.end());
}

bool is_reference(JsonSpan item) {
  return item["type"] == "item_reference" || (item["id"] && !item["type"].has_value() && !item["role"]);
}

std::optional<std::string> recall_item(const std::string& id, const Recall& recall) {
  const auto earlier = recall(id);
  if (!earlier) return std::nullopt;
  const Events events(earlier->answer);
  for (const JsonSpan item : output_items(events)) {
    if (item["id"] == id) return std::string(item.raw());
  }
  return std::nullopt;
}

/// What comes before a request's own input.
struct History {
  std::string beyond;  // the id, as JSON, of a response that only the server knows; or empty
  std::vector<std::string> items;
};

History recall_history(JsonSpan previous, const Recall& recall) {
  if (!previous.has_value()) return {};
  const EarlierCall earlier = recall(previous.text()).value_or(EarlierCall());
  const Events events(earlier.answer);
  const JsonSpan response = final_response(events);
  const bool in_background = response["status"] == "queued" || response["status"] == "in_progress";
  if (response["id"] != previous.text() || in_background) return {.beyond = std::string(previous.raw())};

  const JsonSpan request = JsonSpan::parse(earlier.request);
  const JsonSpan beyond = request["previous_response_id"];
  History history{std::string(beyond.has_value() ? beyond.raw() : ""), raw_items(request["input"])};
  for (const JsonSpan item : output_items(events)) history.items.emplace_back(item.raw());
  return history;
}

class Responses final : public Dialect {
 public:
  std::string_view name() const override { return "responses"; }
  bool serves(std::string_view path) const override { return endpoint(path).ends_with("/responses"); }
  std::string_view conversation_key() const override { return "input"; }

  Envelope read_envelope(std::string_view /*path*/, JsonSpan body) const override {
    Envelope envelope{.model = body["model"].text(), .system = content_text(body["instructions"])};
    for (const JsonSpan tool : body["tools"].items())
      envelope.tools.push_back(either(tool, "name", "type").text());
    return envelope;
  }

  std::vector<Message> read_item(JsonSpan item) const override {
    const auto message = read_message(item);
    return message ? std::vector{*message} : std::vector<Message>();
  }

  ModelReply read_reply(std::string_view body) const override {
    const Events events(body);
    const JsonSpan response = final_response(events);
    ModelReply reply{
        .message = {.role = Role::assistant},
        .usage = {count_of(response["usage"]["input_tokens"]), count_of(response["usage"]["output_tokens"])},
        .failure = events.failure(response.is_object())};
    for (const JsonSpan item : output_items(events)) {
      if (const auto piece = read_message(item)) add_output(reply.message, *piece);
    }
    if (response["error"].has_value() || response["status"] == "failed") {
      reply.failure = response["error"].has_value() ? error_text(response["error"]) : "the response failed";
    }
    return reply;
  }

  bool ends_stream(std::string_view received) const override {
    const std::string_view data = last_event(received);
    return data == done_marker || is_last_event(JsonSpan::parse(data));
  }

  std::string with_result(JsonSpan item, std::size_t index, std::string_view text,
                          bool is_error) const override {
    if (index > 0 || !is_result(item["type"].text()) || result_text(item) == text)
      return std::string(item.raw());
    if (item["type"] != "shell_call_output") return with_member(item, "output", json_quote(text));
    const std::string outcome = object_of({{"type", R"("exit")"}, {"exit_code", is_error ? "1" : "0"}});
    const std::string command =
        object_of({{"stdout", json_quote(text)}, {"stderr", R"("")"}, {"outcome", outcome}});
    return with_member(item, "output", array_of({command}));
  }

  std::optional<std::string> with_seed(JsonSpan /*body*/, std::uint32_t /*seed*/) const override {
    return std::nullopt;
  }

  ModelRequest with_model(const ModelRequest& request, std::string_view model) const override {
    return with_model_member(request, model);
  }

  std::string with_system(JsonSpan body, const TextEdit& edit) const override {
    return edit_system(body, "instructions", "input", edit);
  }

  /// The API refuses an item that has its id but not the reasoning that led to it, so the ids go too.
  std::optional<std::string> without_thinking(JsonSpan body) const override {
    const auto is_reasoning = [](JsonSpan item) { return item["type"] == "reasoning"; };
    if (std::ranges::none_of(body["input"].items(), is_reasoning)) return std::nullopt;
    return with_edited_items(body, "input", [&](JsonSpan item) -> std::optional<std::string> {
      if (is_reasoning(item)) return std::nullopt;
      if (item["role"] == "assistant" || item["call_id"]) return with_members(item.raw(), {{"id", ""}});
      return std::string(item.raw());
    });
  }

  std::optional<std::string> rebuild(JsonSpan body, const Recall& recall) const override {
    const JsonSpan input = body["input"];
    const JsonSpan previous = body["previous_response_id"];
    const std::vector<JsonSpan> given = input.items();
    if (!previous.has_value() && !input.is_string() && std::ranges::none_of(given, is_reference))
      return std::nullopt;

    auto [beyond, items] = recall_history(previous, recall);
    if (input.is_string()) items.push_back(object_of({{"role", R"("user")"}, {"content", input.raw()}}));
    for (const JsonSpan item : given) {
      const auto recalled = is_reference(item) ? recall_item(item["id"].text(), recall) : std::nullopt;
      items.emplace_back(recalled ? *recalled : item.raw());
    }
    if (beyond == previous.raw() && items == raw_items(input)) return std::nullopt;
    return with_members(body.raw(), {{"previous_response_id", beyond}, {"input", array_of(items)}});
  }

  bool shares_conversation(JsonSpan body) const override { return body["conversation"].has_value(); }

  HttpAnswer write_reply(const ModelRequest& request, const Message& reply,
                         std::string_view id) const override {
    return write_response(JsonSpan::parse(request.body), reply, id);
  }
};

}  // namespace

const Dialect& responses() {
  static const Responses dialect;
  return dialect;
}

}  // namespace elsewise::dialects
