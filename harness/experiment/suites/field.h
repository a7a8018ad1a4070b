// A value in a YAML file that knows its key and its line, so that every mistake can name them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "support/error.h"
#include "support/files.h"
#include "support/json.h"

namespace elsewise {

class Field {
 public:
  enum class Type { nothing, scalar, list, mapping };

  /// The file's documents, less the empty ones.
  static std::vector<Field> read_documents(const fs::path& file);

  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] const fs::path& file() const { return *file_; }
  [[nodiscard]] int line() const { return line_; }
  [[nodiscard]] bool is(Type type) const { return type_ == type; }
  [[nodiscard]] Error mistake(const std::string& cause, const std::string& remedy = {}) const;

  // Each of these throws unless the value has that form.
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] double number(double low, double high) const;
  [[nodiscard]] std::int64_t integer(std::int64_t low, std::int64_t high) const;
  [[nodiscard]] const std::vector<Field>& members() const;

  /// A list's items, or else this value alone.
  [[nodiscard]] std::vector<Field> items() const;
  [[nodiscard]] std::vector<std::string> texts() const;
  /// Unquoted numbers, truth values and null keep their type.
  [[nodiscard]] Json json() const;

  /// Throws, with the nearest valid key, unless this is a mapping with no other keys.
  void allow(const std::vector<std::string>& keys) const;
  /// Null if there is no such member.
  [[nodiscard]] const Field* find(std::string_view key) const;
  [[nodiscard]] const Field& at(std::string_view key) const;

  /// A mapping with this member in place of any of the same key.
  [[nodiscard]] Field with(const Field& member) const;
  /// A mapping with all of `other`'s members in place of its own, and at `other`'s line.
  [[nodiscard]] Field overlaid(const Field& other) const;
  [[nodiscard]] Field without(std::string_view key) const;

 private:
  friend class FieldReader;

  std::shared_ptr<const fs::path> file_;
  int line_ = 0;
  std::string key_;  // an item has its list's
  Type type_ = Type::nothing;
  bool quoted_ = false;
  std::string text_;
  std::vector<Field> children_;
};

}  // namespace elsewise
