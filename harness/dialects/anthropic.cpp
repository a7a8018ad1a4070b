// Anthropic Messages. Content is a list of blocks, and one user message holds all of a turn's tool results.
#include <map>

#include "harness/dialects/compose.h"
#include "harness/dialects/content.h"
#include "harness/dialects/dialects.h"
#include "harness/dialects/events.h"

namespace elsewise::dialects {
namespace {

bool is_thinking(JsonSpan block) {
  return block["type"] == "thinking" || block["type"] == "redacted_thinking";
}

/// Blocks of tools that the provider runs, such as "server_tool_use" and "mcp_tool_result", read as nothing.
void add_block(Message& message, JsonSpan block) {
  const std::string type = block["type"].text();
  if (type == "tool_use") {
    message.calls.push_back({block["id"].text(), block["name"].text(), block["input"].text()});
  } else if (is_thinking(block)) {
    add_line(message.reasoning, block["thinking"].text());
  } else if (!type.ends_with("_tool_use") && !type.ends_with("_tool_result")) {
    add_line(message.text, part_text(block));
  }
}

Message read_result(JsonSpan block) {
  return {.role = Role::tool,
          .text = content_text(block["content"]),
          .call_id = block["tool_use_id"].text(),
          .is_error = block["is_error"].is_true()};
}

/// One block of a stream, as its deltas fill it in.
class StreamedBlock {
 public:
  explicit StreamedBlock(JsonSpan opening) : opening_(opening) {}

  void add(JsonSpan delta) {
    for (const auto& [key, value] : delta.members()) {
      if (key == "citation") {
        citations_.emplace_back(value.raw());
      } else if (key == "partial_json") {
        input_ += value.text();
      } else if (key != "type" && value.is_string()) {
        texts_[key.text()] += value.text();
      }
    }
  }

  [[nodiscard]] std::string json() const {
    std::string block(opening_.raw());
    for (const auto& [key, text] : texts_)
      block = with_members(block, {{key, json_quote(opening_[key].text() + text)}});
    if (!citations_.empty()) block = with_members(block, {{"citations", array_of(citations_)}});
    if (input_.empty()) return block;
    return with_members(block, {{"input", JsonSpan::parse(input_) ? input_ : json_quote(input_)}});
  }

 private:
  JsonSpan opening_;
  std::map<std::string, std::string> texts_;
  std::vector<std::string> citations_;
  std::string input_;
};

std::vector<std::string> reply_blocks(const Events& events) {
  std::vector<std::string> blocks;
  std::map<std::int64_t, StreamedBlock> streamed;
  for (const JsonSpan event : events.values()) {
    const JsonSpan type = event["type"];
    if (type == "content_block_start" && event["content_block"].is_object()) {
      streamed.emplace(count_of(event["index"]), event["content_block"]);
    } else if (type == "content_block_delta") {
      if (const auto block = streamed.find(count_of(event["index"])); block != streamed.end()) {
        block->second.add(event["delta"]);
      }
    } else if (const JsonSpan content = (type == "message_start" ? event["message"] : event)["content"]) {
      blocks = raw_items(content);
    }
  }
  for (const auto& [index, block] : streamed) blocks.push_back(block.json());
  return blocks;
}

/// A stream's later counts are totals, and may leave some out.
void update_usage(Usage& usage, JsonSpan counts) {
  const std::int64_t input = count_of(counts["input_tokens"]) + count_of(counts["cache_read_input_tokens"]) +
                             count_of(counts["cache_creation_input_tokens"]);
  usage = {std::max(usage.input_tokens, input),
           std::max(usage.output_tokens, count_of(counts["output_tokens"]))};
}

std::vector<std::string> write_blocks(const Message& reply, std::string_view id) {
  std::vector<std::string> blocks;
  if (!reply.text.empty())
    blocks.push_back(object_of({{"type", R"("text")"}, {"text", json_quote(reply.text)}}));
  for (std::size_t i = 0; i < reply.calls.size(); ++i) {
    blocks.push_back(object_of({{"type", R"("tool_use")"},
                                {"id", json_quote(call_id(reply, i, id))},
                                {"name", json_quote(reply.calls[i].name)},
                                {"input", arguments_object(reply.calls[i])}}));
  }
  return blocks;
}

HttpAnswer write_stream(JsonSpan message) {
  std::vector<std::string> events;
  const auto add = [&](std::string_view type, Members members) {
    events.push_back(with_members(object_of({{"type", json_quote(type)}}), members));
  };
  add("message_start",
      {{"message", with_members(message.raw(), {{"content", "[]"}, {"stop_reason", "null"}})}});
  for (int count = 0; const JsonSpan block : message["content"].items()) {
    const std::string index = std::to_string(count++);
    const JsonSpan text = block["text"];
    const std::string opening =
        text ? with_member(block, "text", R"("")") : with_member(block, "input", "{}");
    const std::string delta = text ? object_of({{"type", R"("text_delta")"}, {"text", text.raw()}})
                                   : object_of({{"type", R"("input_json_delta")"},
                                                {"partial_json", json_quote(block["input"].raw())}});
    add("content_block_start", {{"index", index}, {"content_block", opening}});
    add("content_block_delta", {{"index", index}, {"delta", delta}});
    add("content_block_stop", {{"index", index}});
  }
  const std::string ending =
      object_of({{"stop_reason", message["stop_reason"].raw()}, {"stop_sequence", "null"}});
  add("message_delta", {{"delta", ending}, {"usage", message["usage"].raw()}});
  add("message_stop", {});
  return stream_answer(events);
}

class Anthropic final : public Dialect {
 public:
  std::string_view name() const override { return "anthropic"; }
  std::string_view conversation_key() const override { return "messages"; }

  /// OpenAI's threads have messages too.
  bool serves(std::string_view path) const override {
    return endpoint(path).ends_with("/messages") && path.find("/threads/") == std::string_view::npos;
  }

  Envelope read_envelope(std::string_view /*path*/, JsonSpan body) const override {
    Envelope envelope{.model = body["model"].text(), .system = content_text(body["system"])};
    for (const JsonSpan tool : body["tools"].items())
      envelope.tools.push_back(either(tool, "name", "type").text());
    return envelope;
  }

  std::vector<Message> read_item(JsonSpan item) const override {
    if (!item.is_object()) return {};
    const JsonSpan content = item["content"];
    Message rest{.role = role_named(item["role"]), .text = content.is_array() ? "" : content_text(content)};
    std::vector<Message> results;
    for (const JsonSpan block : content.items()) {
      if (block["type"] == "tool_result") {
        results.push_back(read_result(block));
      } else {
        add_block(rest, block);
      }
    }
    return results_then(std::move(results), std::move(rest));
  }

  ModelReply read_reply(std::string_view body) const override {
    const Events events(body);
    ModelReply reply{.message = {.role = Role::assistant}};
    bool finished = false;
    for (const JsonSpan event : events.values()) {
      update_usage(reply.usage, event["usage"] ? event["usage"] : event["message"]["usage"]);
      finished |= event["type"] == "message_stop" || event["content"].is_array();
    }
    for (const std::string& block : reply_blocks(events)) add_block(reply.message, JsonSpan::parse(block));
    reply.failure = events.failure(finished);
    return reply;
  }

  bool ends_stream(std::string_view received) const override {
    const std::string_view data = last_event(received);
    return data == done_marker || JsonSpan::parse(data)["type"] == "message_stop";
  }

  std::string with_result(JsonSpan item, std::size_t index, std::string_view text,
                          bool is_error) const override {
    for (const JsonSpan block : item["content"].items()) {
      if (block["type"] != "tool_result" || index-- > 0) continue;
      const Message old = read_result(block);
      if (old.text == text && old.is_error == is_error) break;
      return splice(item.raw(), block,
                    with_members(block.raw(), {{"content", content_saying(block["content"], text)},
                                               {"is_error", is_error ? "true" : ""}}));
    }
    return std::string(item.raw());
  }

  std::optional<std::string> with_seed(JsonSpan /*body*/, std::uint32_t /*seed*/) const override {
    return std::nullopt;
  }

  ModelRequest with_model(const ModelRequest& request, std::string_view model) const override {
    return with_model_member(request, model);
  }

  std::string with_system(JsonSpan body, const TextEdit& edit) const override {
    return edit_system(body, "system", "messages", edit);
  }

  std::optional<std::string> without_thinking(JsonSpan body) const override {
    return with_edited_parts(body, "messages", "content", [](JsonSpan block) {
      return is_thinking(block) ? std::nullopt : std::optional(std::string(block.raw()));
    });
  }

  /// A thread holds the system prompt and the tools as well as the messages.
  std::optional<std::string> rebuild(JsonSpan body, const Recall& recall) const override {
    const JsonSpan previous = body["thread"]["previous_message_id"];
    const auto earlier = previous.has_value() ? recall(previous.text()) : std::nullopt;
    if (!earlier) return std::nullopt;
    const JsonSpan held = JsonSpan::parse(earlier->request);
    if (held["thread"]["previous_message_id"].has_value()) return std::nullopt;

    std::vector<std::string> messages = raw_items(held["messages"]);
    const std::vector<std::string> blocks = reply_blocks(Events(earlier->answer));
    if (!blocks.empty())
      messages.push_back(object_of({{"role", R"("assistant")"}, {"content", array_of(blocks)}}));
    for (const JsonSpan item : body["messages"].items()) messages.emplace_back(item.raw());
    const auto inherited = [&](std::string_view key) { return (body[key] ? body : held)[key].raw(); };
    return with_members(body.raw(), {{"thread", ""},
                                     {"messages", array_of(messages)},
                                     {"system", inherited("system")},
                                     {"tools", inherited("tools")}});
  }

  /// Reasoning is left out: only the provider can sign it.
  HttpAnswer write_reply(const ModelRequest& request, const Message& reply,
                         std::string_view id) const override {
    const JsonSpan body = JsonSpan::parse(request.body);
    const std::string message = with_members(
        R"({"type":"message","role":"assistant","stop_sequence":null,"usage":{"input_tokens":0,"output_tokens":0}})",
        {{"id", json_quote("msg_" + std::string(id))},
         {"model", json_quote(body["model"].text())},
         {"content", array_of(write_blocks(reply, id))},
         {"stop_reason", json_quote(reply.calls.empty() ? "end_turn" : "tool_use")}});
    return body["stream"].is_true() ? write_stream(JsonSpan::parse(message)) : json_answer(message);
  }
};

}  // namespace

const Dialect& anthropic() {
  static const Anthropic dialect;
  return dialect;
}

}  // namespace elsewise::dialects
