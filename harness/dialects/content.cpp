#include "harness/dialects/content.h"

#include <algorithm>

#include "harness/dialects/compose.h"
#include "support/text.h"

namespace elsewise::dialects {

std::string_view endpoint(std::string_view path) {
  path = path.substr(0, path.find('?'));
  if (path.ends_with('/')) path.remove_suffix(1);
  return path;
}

JsonSpan either(JsonSpan object, std::string_view key, std::string_view other_key) {
  const JsonSpan value = object[key];
  return value.has_value() ? value : object[other_key];
}

std::int64_t count_of(JsonSpan number) {
  constexpr std::int64_t most = 1LL << 40;  // so that no sum of counts overflows
  return std::clamp<std::int64_t>(number.integer().value_or(0), 0, most);
}

void add_line(std::string& text, std::string_view piece) {
  if (!text.empty() && !piece.empty()) text += '\n';
  text += piece;
}

std::string part_text(JsonSpan part) {
  if (const JsonSpan text = either(part, "text", "refusal")) return text.text();
  if (!part["type"].is_string()) return part.text();
  const std::string type = part["type"].text();
  for (const std::string medium : {"image", "audio", "video", "file"}) {
    if (type.find(medium) != std::string::npos) return '[' + medium + ']';
  }
  return '[' + type + ']';
}

std::string content_text(JsonSpan content) {
  if (!content.is_array()) return content.is_object() ? part_text(content) : content.text();
  std::string text;
  for (const JsonSpan part : content.items()) add_line(text, part_text(part));
  return text;
}

std::string content_saying(JsonSpan content, std::string_view text) {
  return content && content_text(content) == text ? std::string(content.raw()) : json_quote(text);
}

std::optional<std::string> edit_content(JsonSpan content, const TextEdit& edit) {
  if (content.is_array()) {
    const auto parts = edit_items(content, [&](JsonSpan part) { return edit_content(part, edit); });
    return parts.empty() ? std::nullopt : std::optional(array_of(parts));
  }
  const JsonSpan text = content.is_object() ? content["text"] : content;
  if (content.is_object() && !text) return std::string(content.raw());
  const std::string edited = edit(text.text());
  if (edited.empty()) return std::nullopt;
  return text ? splice(content.raw(), text, content_saying(text, edited)) : json_quote(edited);
}

std::optional<Role> known_role(JsonSpan role) {
  const std::string name = lower(trim(role.text()));
  if (name == "user" || name == "human") return Role::user;
  if (name == "system" || name == "developer") return Role::system;
  if (name == "assistant" || name == "model" || name == "ai") return Role::assistant;
  return name == "tool" || name == "function" ? std::optional(Role::tool) : std::nullopt;
}

Role role_named(JsonSpan role) { return known_role(role).value_or(Role::user); }

bool is_system_message(JsonSpan item) { return role_named(item["role"]) == Role::system && item["content"]; }

std::optional<std::string> edit_system_message(JsonSpan item, const TextEdit& edit) {
  if (!is_system_message(item)) return std::string(item.raw());
  const auto content = edit_content(item["content"], edit);
  return content ? std::optional(with_member(item, "content", *content)) : std::nullopt;
}

std::string edit_system(JsonSpan body, std::string_view key, std::string_view conversation_key,
                        const TextEdit& edit) {
  const JsonSpan prompt = body[key];
  const bool in_messages = std::ranges::any_of(body[conversation_key].items(), is_system_message);
  const bool edits_prompt = !in_messages || !content_text(prompt).empty();
  const std::string new_prompt =
      edits_prompt ? edit_content(prompt.raw() == "[]" ? JsonSpan() : prompt, edit).value_or("") : "";
  const auto edit_message = [&](JsonSpan item) { return edit_system_message(item, edit); };
  const auto edited = with_edited_items(body, conversation_key, edit_message);
  return with_members(edited ? *edited : body.raw(), {{key, new_prompt}});
}

std::vector<Message> results_then(std::vector<Message> results, Message rest) {
  if (results.empty() || !rest.text.empty() || !rest.calls.empty()) results.push_back(std::move(rest));
  return results;
}

std::string arguments_object(const ToolCall& call) {
  if (const JsonSpan value = JsonSpan::parse(call.arguments); value.is_object())
    return std::string(value.raw());
  return call.arguments.empty() ? "{}" : object_of({{"input", json_quote(call.arguments)}});
}

std::string call_id(const Message& reply, std::size_t index, std::string_view reply_id) {
  const std::string& own = reply.calls[index].id;
  return own.empty() ? "call_" + std::string(reply_id) + '_' + std::to_string(index) : own;
}

ModelRequest with_model_member(const ModelRequest& request, std::string_view model) {
  return {request.path, with_members(request.body, {{"model", json_quote(model)}})};
}

}  // namespace elsewise::dialects
