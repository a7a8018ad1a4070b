#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace elsewise {

/// A process's environment variables.
using Variables = std::map<std::string, std::string>;
Variables present_variables();

/// True for a variable, header or query parameter whose name says that it holds a credential.
bool is_secret_name(std::string_view name);
/// True for a value that opens as some provider's keys do.
bool has_key_prefix(std::string_view value);
/// The words in a text that are shaped like a well-known provider's key.
std::vector<std::string_view> keys_in(std::string_view text);
/// True if the name says so, or the value is shaped like a key or is a URL with a password.
bool is_secret(std::string_view name, std::string_view value);

/// The credentials that must not be stored. Each has a mask of its own length, so that masking keeps
/// offsets and a masked database page stays a page. Thread-safe.
class Secrets {
 public:
  Secrets() = default;
  explicit Secrets(const Variables& variables);

  /// Adds the credential that a variable holds, if it holds one.
  void add_variable(std::string_view name, std::string_view value);
  /// Values too plain to search for, such as "test", are ignored.
  void add(std::string_view name, std::string_view value);

  /// Masks every known credential, however it is spelt (see spellings.h), and says whether there was one.
  bool hide(std::string& bytes) const;
  [[nodiscard]] std::string hidden(std::string bytes) const;
  /// Puts today's value in place of each mask that has the same variable's name and length.
  void reveal(std::string& bytes) const;

 private:
  class Search;
  [[nodiscard]] std::shared_ptr<const Search> search() const;

  mutable std::mutex mutex_;
  std::map<std::string, std::string, std::less<>> names_;  // by value
  mutable std::shared_ptr<const Search> search_;           // made when it is first needed
};

/// What stands in the store for a credential of this name and length.
std::string secret_mask(std::string_view name, std::size_t length);

}  // namespace elsewise
