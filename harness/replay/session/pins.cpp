#include "harness/replay/session/pins.h"

#include <algorithm>

#include "harness/replay/session/incoming.h"

namespace elsewise {
namespace {

/// An id this long was made to be unique, so it names the same call in any conversation.
constexpr std::size_t unique_id_length = 12;
/// Agents shorten old results; one that opens as it did is still that result.
constexpr std::size_t opening_length = 32;

const std::string& key_of(const Message& result) {
  return result.call_id.empty() ? result.name : result.call_id;
}

}  // namespace

bool Pins::Result::fits(const std::string& text) const {
  return text.compare(0, opening_length, reported, 0, opening_length) == 0;
}

void Pins::pin_result(int conversation, const Message& reported, const ToolValue& wanted) {
  const bool differs = wanted.text != reported.text || wanted.is_error != reported.is_error;
  results_.emplace(key_of(reported),
                   Result{conversation, reported.text, differs ? wanted : ToolValue(), differs});
  any_differs_ |= differs;
}

void Pins::pin_piece(std::string_view sent, std::string_view recorded) { pieces_.emplace(sent, recorded); }

bool Pins::holds(const Message& result) const {
  const auto [first, last] = results_.equal_range(key_of(result));
  return std::any_of(first, last, [&](const auto& entry) { return entry.second.fits(result.text); });
}

std::string_view Pins::recorded_piece(std::string_view sent) const {
  const auto pinned = pieces_.find(sent);
  return pinned == pieces_.end() ? sent : pinned->second;
}

std::string Pins::apply_to_item(const Dialect& dialect, int conversation, std::string_view item,
                                Used& used) const {
  std::string json(item_json(item));
  std::size_t index = 0;
  bool has_own_result = false;
  for (const Message& message : messages_in(dialect, item)) {
    if (message.role != Role::tool) continue;
    const auto [first, last] = results_.equal_range(key_of(message));
    const auto pin = std::find_if(first, last, [&](const auto& entry) {
      return (entry.second.conversation == conversation || message.call_id.size() >= unique_id_length) &&
             entry.second.fits(message.text) && std::ranges::find(used, &entry.second) == used.end();
    });
    if (pin != last) {
      const Result& result = pin->second;
      has_own_result = true;
      if (std::next(first) != last) used.push_back(&result);
      if (result.differs)
        json = dialect.with_result(JsonSpan::parse(json), index, result.wanted.text, result.wanted.is_error);
    }
    ++index;
  }
  if (!has_own_result) json = recorded_piece(item_json(item));
  return std::string(item.substr(0, item.size() - item_json(item).size())) + json;
}

std::string Pins::apply(const Dialect& dialect, int conversation, const BodyPieces& pieces) const {
  const bool any = any_differs_ || !pieces_.empty();
  std::string body(recorded_piece(pieces.head));
  Used used;
  for (const std::string_view item : pieces.items) {
    any ? body += apply_to_item(dialect, conversation, item, used) : body += item;
  }
  return body.append(recorded_piece(pieces.tail));
}

}  // namespace elsewise
