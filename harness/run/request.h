// An agent sends its whole conversation with every model call, so a run's requests add up to the square
// of its length. A Request therefore keeps its conversation as a list that shares every leading item with
// the request before it, in memory and in the store.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace elsewise {

/// A body cut around the items of its conversation. Joined in order, the pieces are the body: each item
/// after the first opens with its separator.
struct BodyPieces {
  std::string_view head;
  std::vector<std::string_view> items;
  std::string_view tail;
};

/// Cuts a JSON body around the array under `key`. Anything else is all head.
BodyPieces cut_body(std::string_view body, std::string_view key);
/// An item's JSON, without its separator.
std::string_view item_json(std::string_view item);

/// The exact bytes of an HTTP request's body. Immutable and cheap to copy.
class RequestBody {
 public:
  RequestBody() = default;
  /// Shares with `base` the leading items that are equal.
  RequestBody(const BodyPieces& pieces, const RequestBody& base);
  /// The first `kept` items of `base`, then those of `rest`.
  RequestBody(const RequestBody& base, std::size_t kept, const BodyPieces& rest);

  [[nodiscard]] std::string_view head() const { return head_ ? *head_ : std::string_view(); }
  [[nodiscard]] std::string_view tail() const { return tail_ ? *tail_ : std::string_view(); }
  [[nodiscard]] std::size_t item_count() const;
  /// How many leading items it took from the base that it was made with.
  [[nodiscard]] std::size_t kept() const { return kept_; }
  /// The items from index `first` on. The views live as long as any copy of this body.
  [[nodiscard]] std::vector<std::string_view> items(std::size_t first = 0) const;
  [[nodiscard]] BodyPieces pieces() const { return {head(), items(), tail()}; }

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::string bytes() const;
  [[nodiscard]] bool equals(std::string_view bytes) const;

 private:
  struct Link;
  void extend(const RequestBody& base, std::size_t kept, const BodyPieces& pieces, std::size_t first);

  std::shared_ptr<const std::string> head_;
  std::shared_ptr<const std::string> tail_;
  std::shared_ptr<Link> last_;
  std::size_t kept_ = 0;
};

}  // namespace elsewise
