#include "harness/run/request.h"

#include <algorithm>

#include "support/json_span.h"

namespace elsewise {

struct RequestBody::Link {
  std::shared_ptr<Link> previous;
  std::string item;
  std::size_t count = 0;  // of items up to and with this one
  std::size_t size = 0;   // their bytes

  Link(std::shared_ptr<Link> before, std::string_view bytes)
      : previous(std::move(before)),
        item(bytes),
        count(previous ? previous->count + 1 : 1),
        size((previous ? previous->size : 0) + bytes.size()) {}

  // Unlinks in a loop: the default would recurse once an item and overflow the stack.
  ~Link() {
    while (previous.use_count() == 1) previous = std::shared_ptr(previous->previous);
  }
};

BodyPieces cut_body(std::string_view body, std::string_view key) {
  const JsonSpan array = key.empty() ? JsonSpan() : JsonSpan::parse(body)[key];
  if (!array.is_array()) return {.head = body};
  const std::vector<JsonSpan> items = array.items();
  const char* cut = items.empty() ? array.raw().begin() + 1 : items.front().raw().begin();
  BodyPieces pieces{.head = {body.begin(), cut}};
  for (const JsonSpan item : items) {
    pieces.items.emplace_back(cut, item.raw().end());
    cut = item.raw().end();
  }
  pieces.tail = {cut, body.end()};
  return pieces;
}

std::string_view item_json(std::string_view item) {
  return item.substr(std::min(item.find_first_not_of(", \t\r\n"), item.size()));
}

RequestBody::RequestBody(const BodyPieces& pieces, const RequestBody& base) {
  const std::size_t kept = std::ranges::mismatch(pieces.items, base.items()).in1 - pieces.items.begin();
  extend(base, kept, pieces, kept);
}

RequestBody::RequestBody(const RequestBody& base, std::size_t kept, const BodyPieces& rest) {
  extend(base, std::min(kept, base.item_count()), rest, 0);
}

void RequestBody::extend(const RequestBody& base, std::size_t kept, const BodyPieces& pieces,
                         std::size_t first) {
  head_ = pieces.head == base.head() ? base.head_ : std::make_shared<const std::string>(pieces.head);
  tail_ = pieces.tail == base.tail() ? base.tail_ : std::make_shared<const std::string>(pieces.tail);
  kept_ = kept;
  last_ = base.last_;
  while (item_count() > kept) last_ = std::shared_ptr(last_->previous);
  for (std::size_t i = first; i < pieces.items.size(); ++i)
    last_ = std::make_shared<Link>(last_, pieces.items[i]);
}

std::size_t RequestBody::item_count() const { return last_ ? last_->count : 0; }

std::vector<std::string_view> RequestBody::items(std::size_t first) const {
  std::vector<std::string_view> items(item_count() - std::min(first, item_count()));
  for (const Link* link = last_.get(); link != nullptr && link->count > first; link = link->previous.get()) {
    items[link->count - 1 - first] = link->item;
  }
  return items;
}

std::size_t RequestBody::size() const { return head().size() + (last_ ? last_->size : 0) + tail().size(); }

std::string RequestBody::bytes() const {
  std::string bytes;
  bytes.reserve(size());
  bytes += head();
  for (const std::string_view item : items()) bytes += item;
  return bytes.append(tail());
}

bool RequestBody::equals(std::string_view bytes) const {
  if (bytes.size() != size() || !bytes.starts_with(head()) || !bytes.ends_with(tail())) return false;
  bytes.remove_suffix(tail().size());
  for (const Link* link = last_.get(); link != nullptr; link = link->previous.get()) {
    if (!bytes.ends_with(link->item)) return false;
    bytes.remove_suffix(link->item.size());
  }
  return true;
}

}  // namespace elsewise
