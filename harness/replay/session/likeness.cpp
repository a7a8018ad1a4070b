#include "harness/replay/session/likeness.h"

#include <algorithm>

#include "harness/replay/session/volatile_text.h"

namespace elsewise {
namespace {

std::string canonical_or_raw(std::string_view text) {
  const JsonSpan json = JsonSpan::parse(text);
  return json ? canonical(json) : std::string(text);
}

std::size_t bytes_moved(std::string_view a, std::string_view b) {
  std::size_t moved = std::max(a.size(), b.size());
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) moved -= a[i] == b[i] ? 1 : 0;
  return moved;
}

/// Adds one pair of texts to the likeness, and says whether volatile text moved.
bool compare_texts(std::string_view recorded, std::string_view present, Likeness& likeness) {
  if (recorded == present) return false;
  const std::string before = canonical_or_raw(recorded);
  const std::string now = canonical_or_raw(present);
  if (before == now) return false;
  const std::string steady_before = without_volatile(before);
  const std::string steady_now = without_volatile(now);
  if (steady_before != steady_now) likeness.mismatch = first_difference(steady_before, steady_now);
  likeness.distance += bytes_moved(before, now);
  return !likeness.mismatch;
}

void compare_items(const Dialect& dialect, std::string_view recorded, std::string_view present,
                   const Pins& pins, Likeness& likeness) {
  if (recorded == present || recorded == pins.recorded_piece(present)) return;
  std::string before(recorded);
  std::string now(present);
  std::size_t index = 0;
  for (const Message& message : messages_in(dialect, present)) {
    if (message.role != Role::tool) continue;
    if (pins.holds(message)) {
      for (std::string* item : {&before, &now})
        *item = dialect.with_result(JsonSpan::parse(*item), index, "", false);
    }
    ++index;
  }
  if (compare_texts(before, now, likeness)) likeness.drifted.emplace_back(present, recorded);
}

void compare_envelopes(const BodyPieces& recorded, const BodyPieces& present, const Pins& pins,
                       Likeness& likeness) {
  if (recorded.head == pins.recorded_piece(present.head) &&
      recorded.tail == pins.recorded_piece(present.tail))
    return;
  const auto joined = [](const BodyPieces& pieces) { return std::string(pieces.head).append(pieces.tail); };
  if (!compare_texts(joined(recorded), joined(present), likeness)) return;
  if (recorded.head != present.head) likeness.drifted.emplace_back(present.head, recorded.head);
  if (recorded.tail != present.tail) likeness.drifted.emplace_back(present.tail, recorded.tail);
}

/// Takes the system messages out of a conversation, and returns them with the rest of the instructions.
std::string take_instructions(const Dialect& dialect, std::string_view path, BodyPieces& pieces) {
  std::string instructions = std::string(path).append(pieces.head).append(pieces.tail);
  std::erase_if(pieces.items, [&](std::string_view item) {
    const std::vector<Message> messages = messages_in(dialect, item);
    const bool is_system = !messages.empty() && messages.front().role == Role::system;
    if (is_system) instructions += item;
    return is_system;
  });
  return instructions;
}

}  // namespace

Likeness compare_request(const Step& recorded, const Incoming& incoming, const BodyPieces& pieces,
                         const Pins& pins, bool any_instructions) {
  Likeness likeness;
  BodyPieces before = recorded.http.request.pieces();
  BodyPieces now = pieces;
  if (any_instructions && incoming.dialect != nullptr) {
    likeness.instructions_differ = take_instructions(*incoming.dialect, recorded.http.path, before) !=
                                   take_instructions(*incoming.dialect, incoming.path, now);
  } else {
    compare_texts(recorded.http.path, incoming.path, likeness);
    if (!likeness.mismatch) compare_envelopes(before, now, pins, likeness);
  }
  const auto item = [](const BodyPieces& of, std::size_t i) {
    return i < of.items.size() ? item_json(of.items[i]) : "";
  };
  for (std::size_t i = 0; !likeness.mismatch && i < std::max(before.items.size(), now.items.size()); ++i) {
    likeness.equal_items = i;
    compare_items(*incoming.dialect, item(before, i), item(now, i), pins, likeness);
  }
  return likeness;
}

Likeness compare_arguments(std::string_view recorded, std::string_view present) {
  Likeness likeness;
  if (compare_texts(recorded, present, likeness)) likeness.drifted.emplace_back(present, recorded);
  return likeness;
}

}  // namespace elsewise
