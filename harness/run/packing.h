// The byte form of runs. One text crosses the agent's boundary several times (a tool's result, then a
// string in the next request; a reply, then the same), so every long JSON string is lifted into an object
// of its own, in its wire spelling, and is stored once however often and in whatever run it appears.
// Packer and Unpacker have the same methods, so that one function describes a layout for both.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "snapshots/store.h"

namespace elsewise {

/// The size from which a text is lifted.
enum class Lifting : std::size_t {
  messages = 200,  // its hash and index entry then cost less than a second copy
  prompts = 4096,  // for a log, which repeats little but these, and whose bundles compress well
};

class Packer {
 public:
  explicit Packer(Store& store, Lifting lifting = Lifting::messages)
      : store_(store), min_lifted_bytes_(static_cast<std::size_t>(lifting)) {}

  template <class Number>
  void number(Number value) {
    varint(static_cast<std::uint64_t>(value));
  }
  /// Plain text.
  void text(std::string_view text);
  /// Bytes that may have JSON strings in them.
  void wire(std::string_view bytes);
  /// Bytes that recur as a whole.
  void block(std::string_view bytes);
  void object(const Hash& hash);

  template <class Items, class Each>
  void list(const Items& items, Each each) {
    varint(items.size());
    for (const auto& item : items) each(item);
  }

  [[nodiscard]] std::size_t size() const { return packed_.bytes.size(); }
  Hash finish() { return store_.put(packed_.bytes, packed_.needs); }

 private:
  void varint(std::uint64_t value);
  void inline_piece(std::string_view bytes);
  void lifted_piece(std::string_view bytes);
  std::size_t need(const Hash& hash);

  Store& store_;
  std::size_t min_lifted_bytes_;
  Object packed_;
  std::map<Hash, std::size_t> places_;  // in `needs`
};

class Unpacker {
 public:
  Unpacker(Store& store, const Hash& hash) : store_(store), packed_(store.get(hash)), rest_(packed_.bytes) {}

  template <class Number>
  void number(Number& value) {
    value = static_cast<Number>(varint());
  }
  void text(std::string& text);
  void wire(std::string& bytes);
  void block(std::string& bytes);
  void object(Hash& hash) { hash = needed(varint()); }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  template <class Item, class Each>
  void list(std::vector<Item>& items, Each each) {
    for (std::uint64_t count = varint(); count > 0; --count) each(items.emplace_back());
  }

 private:
  std::uint64_t varint();
  [[nodiscard]] const Hash& needed(std::uint64_t index) const;
  /// The next piece, and whether it had been lifted.
  std::pair<std::string_view, bool> piece();

  Store& store_;
  Object packed_;
  std::string_view rest_;
  std::map<std::uint64_t, std::string> lifted_;
};

}  // namespace elsewise
