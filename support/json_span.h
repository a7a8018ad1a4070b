// Reads and edits JSON in place. A replay must hand on an agent's JSON with one value changed and every
// other byte as it was, and tree parsers cannot: they round large integers, reorder or respace members,
// and reject NaN and lone surrogates, which Python writes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace elsewise {

/// A view of one JSON value inside a text that the caller keeps alive. Looking up what is not there gives
/// an absent span, so lookups chain. Each lookup scans the value: use `members` to read many at once.
class JsonSpan {
 public:
  static constexpr int max_depth = 512;

  JsonSpan() = default;

  /// Absent unless the whole text is one JSON value, nested at most `max_depth` deep.
  static JsonSpan parse(std::string_view text);

  explicit operator bool() const { return !raw_.empty(); }
  [[nodiscard]] bool is_object() const { return raw_.starts_with('{'); }
  [[nodiscard]] bool is_array() const { return raw_.starts_with('['); }
  [[nodiscard]] bool is_string() const { return raw_.starts_with('"'); }
  [[nodiscard]] bool is_true() const { return raw_ == "true"; }
  /// Present and not null.
  [[nodiscard]] bool has_value() const { return !raw_.empty() && raw_ != "null"; }

  /// The value's own bytes.
  [[nodiscard]] std::string_view raw() const { return raw_; }
  /// A string's contents, nothing for null or absent, and the bytes of any other value.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::optional<double> number() const;
  [[nodiscard]] std::optional<std::int64_t> integer() const;

  JsonSpan operator[](std::string_view key) const;
  [[nodiscard]] JsonSpan at(std::size_t index) const;
  [[nodiscard]] std::vector<JsonSpan> items() const;
  /// Keys are string spans, with their quotes.
  [[nodiscard]] std::vector<std::pair<JsonSpan, JsonSpan>> members() const;

  /// True for a string with exactly these contents.
  bool operator==(std::string_view text) const;

 private:
  explicit JsonSpan(std::string_view raw) : raw_(raw) {}

  template <class Visit>
  void each_child(Visit visit) const;

  std::string_view raw_;
};

/// The JSON string for these bytes; `JsonSpan::text` gives them back exactly.
std::string json_quote(std::string_view text);

/// The offset just past the string that opens at `quote`, or npos if it never closes.
std::size_t json_string_end(std::string_view text, std::size_t quote);

/// `whole` with `part`, a span into it, replaced.
std::string splice(std::string_view whole, JsonSpan part, std::string_view replacement);
/// The object with `key` set to the JSON text `value`: in its place if present, else at the end.
std::string with_member(JsonSpan object, std::string_view key, std::string_view value);
std::string without_member(JsonSpan object, std::string_view key);

/// One spelling for equal values: sorted keys, no spaces, uniform escapes. Numbers keep their digits.
std::string canonical(JsonSpan value);

}  // namespace elsewise
