// OpenAI Chat Completions, and the many servers that imitate it.
#include <algorithm>
#include <map>

#include "harness/dialects/chat_request.h"
#include "harness/dialects/compose.h"
#include "harness/dialects/content.h"
#include "harness/dialects/dialects.h"
#include "harness/dialects/events.h"

namespace elsewise::dialects {
namespace {

ToolCall read_call(JsonSpan call) {
  const JsonSpan function = either(call, "function", "custom");
  return {call["id"].text(), function["name"].text(), either(function, "arguments", "input").text()};
}

Message read_message(JsonSpan item) {
  Message message{.role = role_named(item["role"]),
                  .text = content_text(item["content"]) + item["refusal"].text(),
                  .reasoning = either(item, "reasoning_content", "reasoning").text()};
  for (const JsonSpan call : item["tool_calls"].items()) message.calls.push_back(read_call(call));
  if (const JsonSpan old = item["function_call"]; old.is_object()) {
    message.calls.push_back({.name = old["name"].text(), .arguments = old["arguments"].text()});
  }
  if (message.role == Role::tool) {
    message.call_id = item["tool_call_id"].text();
    message.name = item["name"].text();
  }
  return message;
}

constexpr std::string_view observation_label = "Observation:\n";

/// smolagents has no tool messages: it reports a result as a user message of one labelled part. This is
/// that part's text, or absent.
JsonSpan observation_in(JsonSpan item) {
  if (item["role"] != "user" || item["content"].at(1)) return {};
  const JsonSpan text = item["content"].at(0)["text"];
  return text.text().starts_with(observation_label) ? text : JsonSpan();
}

/// Gathers a stream's deltas into one message.
class Gatherer {
 public:
  void add(JsonSpan delta) {
    const Message piece = read_message(delta);
    message_.text += piece.text;
    message_.reasoning += piece.reasoning;
    for (std::size_t i = 0; i < piece.calls.size(); ++i) {
      add_call(count_of(delta["tool_calls"].at(i)["index"]), piece.calls[i]);
    }
  }

  [[nodiscard]] const Message& message() const { return message_; }

 private:
  /// Some servers give every call the same index, or none: a new id or a second name opens a new call.
  void add_call(std::int64_t index, const ToolCall& piece) {
    const auto open = open_calls_.find(index);
    if (open == open_calls_.end() || opens_another(message_.calls[open->second], piece)) {
      open_calls_[index] = message_.calls.size();
      message_.calls.push_back(piece);
      return;
    }
    ToolCall& call = message_.calls[open->second];
    if (call.id.empty()) call.id = piece.id;
    if (call.name.empty()) call.name = piece.name;
    call.arguments += piece.arguments;
  }

  static bool opens_another(const ToolCall& call, const ToolCall& piece) {
    if (piece.name.empty() || call.name.empty()) return false;
    return piece.id.empty() ? !piece.arguments.empty() && JsonSpan::parse(call.arguments)
                            : piece.id != call.id;
  }

  Message message_{.role = Role::assistant};
  std::map<std::int64_t, std::size_t> open_calls_;
};

/// A whole message as a stream's one delta, in which each call says its place.
std::string as_delta(std::string_view message) {
  int index = 0;
  const auto number = [&](JsonSpan call) { return with_member(call, "index", std::to_string(index++)); };
  return with_edited_items(JsonSpan::parse(message), "tool_calls", number).value_or(std::string(message));
}

class Chat final : public Dialect {
 public:
  std::string_view name() const override { return "chat"; }
  bool serves(std::string_view path) const override { return endpoint(path).ends_with("/chat/completions"); }
  std::string_view conversation_key() const override { return "messages"; }

  Envelope read_envelope(std::string_view /*path*/, JsonSpan body) const override {
    Envelope envelope{.model = body["model"].text(), .has_seed = body["seed"].has_value()};
    for (const JsonSpan tool : body["tools"].items()) envelope.tools.push_back(read_call(tool).name);
    for (const JsonSpan tool : body["functions"].items()) envelope.tools.push_back(tool["name"].text());
    return envelope;
  }

  std::vector<Message> read_item(JsonSpan item) const override {
    if (const JsonSpan observation = observation_in(item)) {
      return {{.role = Role::tool, .text = observation.text().substr(observation_label.size())}};
    }
    return item.is_object() ? std::vector{read_message(item)} : std::vector<Message>();
  }

  ModelReply read_reply(std::string_view body) const override {
    const Events events(body);
    ModelReply reply;
    Gatherer gatherer;
    bool finished = false;
    bool began = false;
    for (const JsonSpan chunk : events.values()) {
      if (const JsonSpan usage = chunk["usage"]; usage.is_object()) {
        reply.usage = {count_of(usage["prompt_tokens"]), count_of(usage["completion_tokens"])};
      }
      for (const JsonSpan choice : chunk["choices"].items()) {
        if (count_of(choice["index"]) != 0) continue;
        const bool whole = !choice["delta"].is_object() && choice["message"].is_object();
        if (whole) reply.message = read_message(choice["message"]);
        if (choice["delta"].is_object()) gatherer.add(choice["delta"]);
        if (choice["finish_reason"] == "error") reply.failure = "the model stopped with an error";
        began |= choice["delta"].is_object();
        finished |= whole || !choice["finish_reason"].text().empty();
      }
    }
    if (began) reply.message = gatherer.message();
    reply.message.role = Role::assistant;
    if (auto failure = events.failure(finished || (began && events.has_done_marker())))
      reply.failure = failure;
    return reply;
  }

  bool ends_stream(std::string_view received) const override { return last_event(received) == done_marker; }

  std::string with_result(JsonSpan item, std::size_t index, std::string_view text,
                          bool /*is_error*/) const override {
    if (const JsonSpan observation = observation_in(item); observation && index == 0) {
      return splice(item.raw(), observation,
                    content_saying(observation, std::string(observation_label).append(text)));
    }
    if (index > 0 || role_named(item["role"]) != Role::tool) return std::string(item.raw());
    return with_member(item, "content", content_saying(item["content"], text));
  }

  std::optional<std::string> with_seed(JsonSpan body, std::uint32_t seed) const override {
    return with_member(body, "seed", std::to_string(seed));
  }

  ModelRequest with_model(const ModelRequest& request, std::string_view model) const override {
    return with_model_member(request, model);
  }

  std::string with_system(JsonSpan body, const TextEdit& edit) const override {
    const JsonSpan messages = body["messages"];
    auto items = edit_items(messages, [&](JsonSpan item) { return edit_system_message(item, edit); });
    if (std::ranges::none_of(messages.items(), is_system_message)) {
      const Message prompt{.role = Role::system, .text = edit("")};
      if (!prompt.text.empty()) items.insert(items.begin(), write_chat_message(prompt));
    }
    return items == raw_items(messages) ? std::string(body.raw())
                                        : with_member(body, "messages", array_of(items));
  }

  /// Gateways carry other providers' signed thinking in members of their own.
  std::optional<std::string> without_thinking(JsonSpan body) const override {
    return with_edited_items(body, "messages", [](JsonSpan item) {
      return with_members(item.raw(), {{"reasoning_details", ""}, {"thinking_blocks", ""}});
    });
  }

  std::optional<std::string> rebuild(JsonSpan /*body*/, const Recall& /*recall*/) const override {
    return std::nullopt;
  }

  HttpAnswer write_reply(const ModelRequest& request, const Message& reply,
                         std::string_view id) const override {
    const JsonSpan body = JsonSpan::parse(request.body);
    Message said{.role = Role::assistant, .text = reply.text, .calls = reply.calls};
    for (std::size_t i = 0; i < said.calls.size(); ++i) said.calls[i].id = call_id(reply, i, id);
    const std::string message =
        with_members(write_chat_message(said),
                     {{"reasoning_content", reply.reasoning.empty() ? "" : json_quote(reply.reasoning)}});
    const std::string reason = json_quote(reply.calls.empty() ? "stop" : "tool_calls");
    const auto completion = [&](std::string_view object, Members choice) {
      return object_of({{"id", json_quote("chatcmpl-" + std::string(id))},
                        {"object", json_quote(object)},
                        {"created", "0"},
                        {"model", json_quote(body["model"].text())},
                        {"choices", array_of({with_members(R"({"index":0})", choice)})},
                        {"usage", R"({"prompt_tokens":0,"completion_tokens":0,"total_tokens":0})"}});
    };
    if (!body["stream"].is_true()) {
      return json_answer(completion("chat.completion", {{"message", message}, {"finish_reason", reason}}));
    }
    return stream_answer(
        {completion("chat.completion.chunk", {{"delta", as_delta(message)}, {"finish_reason", "null"}}),
         completion("chat.completion.chunk", {{"delta", "{}"}, {"finish_reason", reason}}),
         std::string(done_marker)});
  }
};

}  // namespace

const Dialect& chat() {
  static const Chat dialect;
  return dialect;
}

}  // namespace elsewise::dialects
