#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/dialects/dialect.h"
#include "harness/doors/http.h"
#include "support/secrets.h"

namespace elsewise {

/// A request at the model door, as it may be stored and compared: with its credentials masked.
struct Incoming {
  Incoming(std::string route, HttpRequest request, Secrets& secrets);

  std::string route;
  HttpRequest original;
  const Dialect* dialect = nullptr;  // null for an aside
  std::string path;
  std::string body;
  bool had_secrets = false;

  [[nodiscard]] BodyPieces cut() const;
};

/// How a conversation ends: the model's last reply, and what the agent has added since.
struct LastTurn {
  std::optional<Message> reply;
  std::vector<Message> results;
  std::vector<Message> said;  // by the system or the user
};

LastTurn last_turn(const Dialect& dialect, const BodyPieces& pieces);
Envelope envelope_of(const Dialect& dialect, std::string_view path, const BodyPieces& pieces);
std::vector<Message> messages_in(const Dialect& dialect, std::string_view item);

}  // namespace elsewise
