// A dialect is one provider's wire format. Dialects are pure, and they edit by splicing, so that what they
// do not understand (images, signed thinking, tomorrow's fields) goes on byte for byte. None throws on
// unexpected input: it reads what it can.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/run/step.h"
#include "support/json_span.h"

namespace elsewise {

struct ModelRequest {
  std::string path;  // with the query; some dialects name the model or ask for a stream here
  std::string body;
};

/// What a request says outside its conversation.
struct Envelope {
  std::string model;
  std::string system;
  std::vector<std::string> tools;  // their names
  bool has_seed = false;
};

struct ModelReply {
  Message message;
  Usage usage;
  /// Why this is not a whole reply: an error in a stream or inside a 200, or a stream that was cut short.
  std::optional<std::string> failure;
};

/// An earlier call of the run: its request, already rebuilt, and its answer's body.
struct EarlierCall {
  std::string request;
  std::string answer;
};
/// Finds the latest call whose answer contains this id.
using Recall = std::function<std::optional<EarlierCall>(std::string_view id)>;

class Dialect {
 public:
  virtual ~Dialect() = default;

  /// "chat", "responses", "anthropic" or "gemini".
  [[nodiscard]] virtual std::string_view name() const = 0;
  /// True if a POST to this path, which may have any prefix and a query, is a model call in this dialect.
  [[nodiscard]] virtual bool serves(std::string_view path) const = 0;
  /// The member of the body that holds the conversation.
  [[nodiscard]] virtual std::string_view conversation_key() const = 0;

  /// `body` may have had its conversation emptied.
  [[nodiscard]] virtual Envelope read_envelope(std::string_view path, JsonSpan body) const = 0;
  /// The messages in one item of a conversation, in order; each tool result is a message of its own.
  [[nodiscard]] virtual std::vector<Message> read_item(JsonSpan item) const = 0;
  /// Reads a whole answer, streamed or not, telling which from the bytes alone.
  [[nodiscard]] virtual ModelReply read_reply(std::string_view body) const = 0;
  /// True once the bytes received hold a stream's last event. Looks only at their end.
  [[nodiscard]] virtual bool ends_stream(std::string_view received) const = 0;

  /// The item with another text for its `index`th tool result, counting from 0.
  [[nodiscard]] virtual std::string with_result(JsonSpan item, std::size_t index, std::string_view text,
                                                bool is_error) const = 0;
  /// The body with this seed, or nothing where the API takes none.
  [[nodiscard]] virtual std::optional<std::string> with_seed(JsonSpan body, std::uint32_t seed) const = 0;
  [[nodiscard]] virtual ModelRequest with_model(const ModelRequest& request,
                                                std::string_view model) const = 0;
  /// The body with `edit` applied to each text of its system prompt, wherever the dialect keeps them. A
  /// text that comes back empty is removed, and a body without any is given `edit("")`.
  [[nodiscard]] virtual std::string with_system(
      JsonSpan body, const std::function<std::string(std::string_view)>& edit) const = 0;
  /// The body without the thinking that a change of prompt, tools or model invalidates, or nothing if it
  /// has none.
  [[nodiscard]] virtual std::optional<std::string> without_thinking(JsonSpan body) const = 0;

  /// The body with its whole conversation spelt out as an array, where it is a bare string or leans on
  /// what the server holds, as far as `recall` knows that. Nothing if there is nothing to spell out.
  [[nodiscard]] virtual std::optional<std::string> rebuild(JsonSpan body, const Recall& recall) const = 0;
  /// True if the request adds to a conversation that the server keeps under one name. Every trial would
  /// see there what the recording and the other trials did.
  [[nodiscard]] virtual bool shares_conversation(JsonSpan /*body*/) const { return false; }

  /// The answer that a provider would give to `request` if its model said `reply`; a stream if it asked
  /// for one. `id` makes the answer's ids unique.
  [[nodiscard]] virtual HttpAnswer write_reply(const ModelRequest& request, const Message& reply,
                                               std::string_view id) const = 0;
};

/// The dialect of a POST to this path, or null.
const Dialect* dialect_for_path(std::string_view path);
/// Null for an unknown name.
const Dialect* dialect_named(std::string_view name);

}  // namespace elsewise
