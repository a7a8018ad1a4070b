#include "harness/replay/session/incoming.h"

#include <algorithm>
#include <ranges>

#include "support/text.h"

namespace elsewise {
namespace {

/// The target without the query parameters that hold credentials, which are added to `secrets`.
std::string public_path(const std::string& target, Secrets& secrets) {
  const std::size_t mark = target.find('?');
  std::string path = target.substr(0, mark);
  if (mark == std::string::npos) return secrets.hidden(path);
  for (const std::string& parameter : split(target.substr(mark + 1), '&')) {
    const std::size_t equals = parameter.find('=');
    if (is_secret_name(parameter.substr(0, equals))) {
      secrets.add("query", parameter.substr(equals + 1));
    } else {
      path += (path.size() == mark ? '?' : '&') + parameter;
    }
  }
  return secrets.hidden(path);
}

}  // namespace

Incoming::Incoming(std::string route_name, HttpRequest request, Secrets& secrets)
    : route(std::move(route_name)), original(std::move(request)), body(original.body) {
  for (const auto& [name, value] : original.headers) {
    if (name != "idempotency-key" && is_secret_name(name))
      secrets.add(name, value.substr(value.find(' ') + 1));
  }
  path = public_path(original.target, secrets);
  had_secrets = secrets.hide(body);
  if (original.method == "POST") dialect = dialect_for_path(path);
}

BodyPieces Incoming::cut() const {
  return cut_body(body, dialect != nullptr ? dialect->conversation_key() : "");
}

std::vector<Message> messages_in(const Dialect& dialect, std::string_view item) {
  return dialect.read_item(JsonSpan::parse(item_json(item)));
}

Envelope envelope_of(const Dialect& dialect, std::string_view path, const BodyPieces& pieces) {
  return dialect.read_envelope(path, JsonSpan::parse(std::string(pieces.head).append(pieces.tail)));
}

LastTurn last_turn(const Dialect& dialect, const BodyPieces& pieces) {
  LastTurn turn;
  // Read backwards. Some dialects spread one reply over several items.
  for (const std::string_view item : std::views::reverse(pieces.items)) {
    std::vector<Message> messages = messages_in(dialect, item);
    for (Message& message : std::views::reverse(messages)) {
      if (message.role != Role::assistant) {
        if (turn.reply) return turn;
        auto& list = message.role == Role::tool ? turn.results : turn.said;
        list.insert(list.begin(), std::move(message));
      } else if (turn.reply) {
        turn.reply->text.insert(0, message.text);
        turn.reply->calls.insert(turn.reply->calls.begin(), message.calls.begin(), message.calls.end());
      } else {
        turn.reply = std::move(message);
      }
    }
  }
  return turn;
}

}  // namespace elsewise
