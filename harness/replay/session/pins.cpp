#include "harness/replay/session/pins.h"

#include <algorithm>

#include "harness/replay/session/incoming.h"

namespace elsewise {
namespace {

/// An id this long was made to be unique, so it names the same call in any conversation.
constexpr std::size_t unique_id_length = 12;
/// Agents shorten old results; one that opens as it did for this long is still that result.
constexpr std::size_t opening_length = 8;

/// Moves back to the start of a character.
std::size_t whole_characters(std::string_view text, std::size_t at) {
  while (at > 0 && at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0) == 0x80) --at;
  return at;
}

/// Does to `wanted` what the agent did to `reported` to get `sent`: kept its start, perhaps its end, and
/// put a marker of its own between them.
std::string cut_alike(std::string_view reported, std::string_view sent, std::string_view wanted) {
  const std::size_t head = std::ranges::mismatch(reported, sent).in1 - reported.begin();
  if (head == reported.size()) return std::string(wanted).append(sent.substr(head));
  const std::size_t tail =
      std::mismatch(reported.rbegin(), reported.rend() - head, sent.rbegin(), sent.rend() - head).first -
      reported.rbegin();
  if (wanted.size() <= head + tail) return std::string(wanted);
  return std::string(wanted.substr(0, whole_characters(wanted, head)))
      .append(sent.substr(head, sent.size() - head - tail))
      .append(wanted.substr(whole_characters(wanted, wanted.size() - tail)));
}

const std::string& key_of(const Message& result) {
  return result.call_id.empty() ? result.name : result.call_id;
}

}  // namespace

bool Pins::Result::fits(const std::string& text) const {
  return text == reported || (reported.size() >= opening_length &&
                              text.compare(0, opening_length, reported, 0, opening_length) == 0);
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
    const auto is_free = [&](const auto& entry) {
      return (entry.second.conversation == conversation || message.call_id.size() >= unique_id_length) &&
             std::ranges::find(used, &entry.second) == used.end();
    };
    auto pin = std::find_if(first, last, [&](const auto& entry) {
      return is_free(entry) && entry.second.reported == message.text;
    });
    if (pin == last)
      pin = std::find_if(
          first, last, [&](const auto& entry) { return is_free(entry) && entry.second.fits(message.text); });
    if (pin != last) {
      const Result& result = pin->second;
      has_own_result = true;
      if (std::next(first) != last) used.push_back(&result);
      if (result.differs)
        json = dialect.with_result(JsonSpan::parse(json), index,
                                   cut_alike(result.reported, message.text, result.wanted.text),
                                   result.wanted.is_error);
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
