#include "harness/formats/trajectories/items.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "harness/dialects/dialects.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr std::size_t max_recent_bytes = std::size_t{32} << 20;

bool is_anthropic_block(const Fields& block) {
  const std::string type = block["type"].text();
  return type.ends_with("tool_use") || type.ends_with("tool_result") || type.ends_with("thinking");
}

bool is_responses_type(const std::string& type) {
  return type == "reasoning" || type.ends_with("_call") || type.ends_with("_call_output") ||
         type.starts_with("mcp_");
}

}  // namespace

const Dialect* dialect_of_item(const Fields& item) {
  if (!item["role"].is_string())
    return is_responses_type(item["type"].text()) ? &dialects::responses() : nullptr;
  if (item["parts"].is_array()) return &dialects::gemini();
  if (std::ranges::any_of(item["content"].items(), is_anthropic_block)) return &dialects::anthropic();
  return item["type"] == "message" ? &dialects::responses() : &dialects::chat();
}

void ItemFeed::add(const Fields& item, const Occasion& occasion) {
  ++count_;
  const Dialect* dialect = dialect_of_item(item);
  if (dialect == nullptr)
    return in_.problem(fmt::format("entry {} of the conversation is no message", count_));
  if (item["role"].is_string() && !dialects::known_role(item["role"])) {
    in_.problem(fmt::format("entry {} has the unknown role {}, and was taken for the user's", count_,
                            excerpt(item["role"].raw(), 40)));
  }
  const bool is_piece = dialect == &dialects::responses();
  for (Message& message : dialect->read_item(item.whole())) {
    const bool is_reply = message.role == Role::assistant;
    const bool goes_on = in_reply_ && is_reply && (is_piece || was_piece_);
    in_reply_ = is_reply;
    was_piece_ = is_piece;
    goes_on ? run_.extend_reply(std::move(message), occasion) : run_.add(std::move(message), occasion);
  }
}

void ItemFeed::add_all(JsonSpan items) {
  if (items.is_string()) run_.add({.text = items.text()});
  for (const Fields item : items.items()) add(item, {.time_ms = read_time(item["timestamp"])});
}

std::vector<Message> read_history(const Dialect& dialect, JsonSpan request) {
  std::vector<Message> history;
  if (std::string system = dialect.read_envelope("", request).system; !system.empty())
    history.push_back({.role = Role::system, .text = std::move(system)});
  for (const JsonSpan item : request[dialect.conversation_key()].items()) {
    for (Message& message : dialect.read_item(item)) append_message(history, std::move(message));
  }
  return history;
}

LoggedCall ExchangeReader::read(const Dialect& dialect, const ModelRequest& request,
                                const HttpAnswer& answer) {
  const auto recall = [&](std::string_view id) -> std::optional<EarlierCall> {
    for (const EarlierCall& call : std::views::reverse(recent_)) {
      if (call.answer.find(id) != std::string::npos) return call;
    }
    return std::nullopt;
  };
  std::string whole = dialect.rebuild(JsonSpan::parse(request.body), recall).value_or(request.body);
  const JsonSpan body = JsonSpan::parse(whole);
  ModelReply reply = dialect.read_reply(answer.body);
  if (answer.status != 200) reply.failure = fmt::format("HTTP {}: {}", answer.status, answer.body);
  LoggedCall call{.history = read_history(dialect, body),
                  .reply = std::move(reply.message),
                  .failure = std::move(reply.failure),
                  .occasion = {.name = dialect.read_envelope(request.path, body).model, .usage = reply.usage},
                  .tools = read_tools(body["tools"])};
  call.reply.role = Role::assistant;

  recent_bytes_ += whole.size() + answer.body.size();
  recent_.push_back({std::move(whole), answer.body});
  for (; recent_bytes_ > max_recent_bytes && recent_.size() > 1; recent_.pop_front())
    recent_bytes_ -= recent_.front().request.size() + recent_.front().answer.size();
  return call;
}

}  // namespace elsewise
