// Gemini's generateContent. The path names the model and asks for a stream, and the API takes each member
// in camelCase or snake_case.
#include <algorithm>
#include <array>

#include "harness/dialects/compose.h"
#include "harness/dialects/content.h"
#include "harness/dialects/dialects.h"
#include "harness/dialects/events.h"

namespace elsewise::dialects {
namespace {

/// What Google documents as the signature of a call that no model of theirs made.
constexpr std::string_view unsigned_call = R"("skip_thought_signature_validator")";

std::string snake_case(std::string_view camel) {
  std::string snake;
  for (const char c : camel) {
    const bool capital = c >= 'A' && c <= 'Z';
    snake.append(capital ? "_" : "").push_back(capital ? static_cast<char>(c - 'A' + 'a') : c);
  }
  return snake;
}

/// The member's name as this object spells it.
std::string spelling(JsonSpan object, std::string_view camel) {
  const std::string snake = snake_case(camel);
  return object[snake].has_value() ? snake : std::string(camel);
}

JsonSpan member(JsonSpan object, std::string_view camel) { return object[spelling(object, camel)]; }

/// A list of one may be sent as its only item.
std::vector<JsonSpan> list_of(JsonSpan value) {
  return value.is_object() ? std::vector{value} : value.items();
}

std::string_view model_in(std::string_view path) {
  path = endpoint(path);
  path = path.substr(0, path.rfind(':'));
  return path.substr(path.rfind('/') + 1);
}

/// A result must be an object, so clients wrap any other value in one. This is that object's only key.
std::optional<std::string> wrapper_of(JsonSpan response) {
  constexpr std::array wrappers = {"output", "result", "return_value", "content", "error"};
  const auto members = response.members();
  if (members.size() != 1) return std::nullopt;
  const std::string key = members.front().first.text();
  return std::ranges::find(wrappers, key) == wrappers.end() ? std::nullopt : std::optional(key);
}

Message read_result(JsonSpan result) {
  const JsonSpan response = result["response"];
  const auto wrapper = wrapper_of(response);
  return {.role = Role::tool,
          .text = (wrapper ? response[*wrapper] : response).text(),
          .call_id = result["id"].text(),
          .name = result["name"].text(),
          .is_error = wrapper == "error"};
}

/// A response that reads as `text`, shaped like the `old` one as far as it can be.
std::string write_result(JsonSpan old, std::string_view text, bool is_error) {
  const auto wrapper = wrapper_of(old);
  const JsonSpan value = JsonSpan::parse(text);
  if (!wrapper && !is_error && value.is_object()) return std::string(value.raw());
  const bool as_json = value.has_value() && !value.is_string() && !(wrapper && old[*wrapper].is_string());
  const std::string key = is_error ? "error" : wrapper == "error" ? "output" : wrapper.value_or("output");
  return object_of({{key, as_json ? std::string(value.raw()) : json_quote(text)}});
}

/// Text parts run on, because a stream cuts them anywhere.
void add_part(Message& message, JsonSpan part) {
  if (const JsonSpan call = member(part, "functionCall"); call.is_object()) {
    message.calls.push_back(
        {call["id"].text(), call["name"].text(), call["args"].has_value() ? call["args"].text() : "{}"});
  } else if (const JsonSpan data = member(part, "inlineData");
             data.has_value() || member(part, "fileData").has_value()) {
    add_line(message.text, member(data, "mimeType").text().starts_with("image/") ? "[image]" : "[file]");
  } else {
    (part["thought"].is_true() ? message.reasoning : message.text) += part["text"].text();
  }
}

class Gemini final : public Dialect {
 public:
  std::string_view name() const override { return "gemini"; }
  std::string_view conversation_key() const override { return "contents"; }

  bool serves(std::string_view path) const override {
    return endpoint(path).ends_with(":generateContent") || endpoint(path).ends_with(":streamGenerateContent");
  }

  Envelope read_envelope(std::string_view path, JsonSpan body) const override {
    Envelope envelope{.model = std::string(model_in(path)),
                      .system = content_text(member(body, "systemInstruction")["parts"]),
                      .has_seed = member(body, "generationConfig")["seed"].has_value()};
    for (const JsonSpan tool : list_of(body["tools"])) {
      for (const JsonSpan function : member(tool, "functionDeclarations").items()) {
        envelope.tools.push_back(function["name"].text());
      }
    }
    return envelope;
  }

  std::vector<Message> read_item(JsonSpan item) const override {
    if (!item.is_object()) return {};
    Message rest{.role = item["role"] == "model" ? Role::assistant : Role::user};
    std::vector<Message> results;
    for (const JsonSpan part : list_of(item["parts"])) {
      if (const JsonSpan result = member(part, "functionResponse"); result.is_object()) {
        results.push_back(read_result(result));
      } else {
        add_part(rest, part);
      }
    }
    return results_then(std::move(results), std::move(rest));
  }

  ModelReply read_reply(std::string_view body) const override {
    const Events events(body);
    ModelReply reply{.message = {.role = Role::assistant}};
    bool finished = false;
    for (const JsonSpan chunk : events.values()) {
      if (const JsonSpan usage = chunk["usageMetadata"]) {
        reply.usage = {count_of(usage["promptTokenCount"]),
                       count_of(usage["candidatesTokenCount"]) + count_of(usage["thoughtsTokenCount"])};
      }
      finished |= chunk["promptFeedback"]["blockReason"].has_value();
      for (const JsonSpan candidate : chunk["candidates"].items()) {
        if (count_of(candidate["index"]) != 0) continue;
        for (const JsonSpan part : candidate["content"]["parts"].items()) add_part(reply.message, part);
        finished |= candidate["finishReason"].has_value() || !events.streamed();
      }
    }
    reply.failure = events.failure(finished);
    return reply;
  }

  /// No event says that it is the last: counts may follow the finish reason. Clients read to the end.
  bool ends_stream(std::string_view /*received*/) const override { return false; }

  std::string with_result(JsonSpan item, std::size_t index, std::string_view text,
                          bool is_error) const override {
    for (const JsonSpan part : list_of(item["parts"])) {
      const JsonSpan result = member(part, "functionResponse");
      if (!result.is_object() || index-- > 0) continue;
      const Message old = read_result(result);
      if (old.text == text && old.is_error == is_error) break;
      return splice(item.raw(), result,
                    with_member(result, "response", write_result(result["response"], text, is_error)));
    }
    return std::string(item.raw());
  }

  /// The API takes a signed 32-bit seed.
  std::optional<std::string> with_seed(JsonSpan body, std::uint32_t seed) const override {
    const std::string key = spelling(body, "generationConfig");
    return with_member(body, key, with_member(body[key], "seed", std::to_string(seed & 0x7FFFFFFFU)));
  }

  ModelRequest with_model(const ModelRequest& request, std::string_view model) const override {
    const std::string_view old = model_in(request.path);
    ModelRequest changed = request;
    changed.path.replace(old.data() - request.path.data(), old.size(), model.substr(model.rfind('/') + 1));
    if (JsonSpan::parse(request.body)["model"]) changed.body = with_members(request.body, {{"model", ""}});
    return changed;
  }

  std::string with_system(JsonSpan body, const TextEdit& edit) const override {
    const std::string key = spelling(body, "systemInstruction");
    const JsonSpan parts = body[key]["parts"];
    const auto edited =
        edit_content(list_of(parts).empty() ? JsonSpan::parse(R"([{"text":""}])") : parts, edit);
    return with_members(body.raw(), {{key, edited ? with_member(body[key], "parts", *edited) : ""}});
  }

  std::optional<std::string> without_thinking(JsonSpan body) const override {
    return with_edited_parts(body, "contents", "parts", [](JsonSpan part) -> std::optional<std::string> {
      if (part["thought"].is_true()) return std::nullopt;
      const std::string key = spelling(part, "thoughtSignature");
      return with_members(part.raw(),
                          {{key, part[key] && member(part, "functionCall") ? unsigned_call : ""}});
    });
  }

  std::optional<std::string> rebuild(JsonSpan body, const Recall& /*recall*/) const override {
    const JsonSpan contents = body["contents"];
    if (!contents.is_object()) return std::nullopt;
    return with_member(body, "contents", array_of({std::string(contents.raw())}));
  }

  HttpAnswer write_reply(const ModelRequest& request, const Message& reply,
                         std::string_view id) const override {
    std::vector<std::string> parts;
    if (!reply.text.empty() || reply.calls.empty())
      parts.push_back(object_of({{"text", json_quote(reply.text)}}));
    for (const ToolCall& call : reply.calls) {
      const std::string asked = object_of({{"id", call.id.empty() ? "" : json_quote(call.id)},
                                           {"name", json_quote(call.name)},
                                           {"args", arguments_object(call)}});
      parts.push_back(object_of({{"functionCall", asked}, {"thoughtSignature", unsigned_call}}));
    }
    const std::string content = object_of({{"role", R"("model")"}, {"parts", array_of(parts)}});
    const std::string chunk = object_of(
        {{"candidates", array_of({object_of({{"content", content}, {"finishReason", R"("STOP")"}})})},
         {"usageMetadata", R"({"promptTokenCount":0,"candidatesTokenCount":0,"totalTokenCount":0})"},
         {"modelVersion", json_quote(model_in(request.path))},
         {"responseId", json_quote(id)}});
    if (endpoint(request.path).ends_with(":generateContent")) return json_answer(chunk);
    const bool as_events = request.path.find("alt=sse") != std::string::npos;
    return as_events ? stream_answer({chunk}) : json_answer(array_of({chunk}));
  }
};

}  // namespace

const Dialect& gemini() {
  static const Gemini dialect;
  return dialect;
}

}  // namespace elsewise::dialects
