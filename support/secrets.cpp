#include "support/secrets.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <ranges>

#include "support/sieve.h"
#include "support/spellings.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr std::array key_prefixes = {"sk-",         "sk_", "gsk_", "ghp_", "gho_",
                                     "github_pat_", "xox", "AKIA", "AIza", "hf_"};
constexpr std::string_view web_token_prefix = "eyJ";

bool has_digit(std::string_view text) { return text.find_first_of("0123456789") != std::string_view::npos; }

/// The "user:password" of a URL, or nothing.
std::string_view url_credentials(std::string_view value) {
  const std::size_t scheme = value.find("://");
  if (scheme == std::string_view::npos) return {};
  value.remove_prefix(scheme + 3);
  const std::size_t at = value.substr(0, value.find('/')).rfind('@');
  return at == std::string_view::npos ? std::string_view() : value.substr(0, at);
}

}  // namespace

Variables present_variables() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos) variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

bool is_secret_name(std::string_view name) {
  constexpr std::array endings = {"key",        "keys",        "token",      "secret", "secrets",
                                  "password",   "passwd",      "passphrase", "cookie", "authorization",
                                  "credential", "credentials", "signature"};
  constexpr std::array words = {"pass", "pat", "auth", "dsn", "sig", "jwt", "bearer"};
  return std::ranges::any_of(split(replace_all(lower(name), "-", "_"), '_'), [&](const std::string& word) {
    return std::ranges::find(words, word) != words.end() ||
           std::ranges::any_of(endings, [&](const char* ending) { return word.ends_with(ending); });
  });
}

bool has_key_prefix(std::string_view value) {
  const auto opens = [&](std::string_view prefix) { return value.starts_with(prefix); };
  return opens(web_token_prefix) || std::ranges::any_of(key_prefixes, opens);
}

std::vector<std::string_view> keys_in(std::string_view text) {
  constexpr std::size_t min_length = 20;
  const auto is_key_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  std::vector<std::string_view> keys;
  for (const std::string_view prefix : key_prefixes) {
    for (std::size_t at = 0; (at = text.find(prefix, at)) != std::string_view::npos; ++at) {
      if (at > 0 && is_key_letter(text[at - 1])) continue;
      const std::string_view key(text.begin() + at,
                                 std::find_if_not(text.begin() + at, text.end(), is_key_letter));
      if (key.size() >= min_length && has_digit(key)) keys.push_back(key);
    }
  }
  return keys;
}

bool is_secret(std::string_view name, std::string_view value) {
  return is_secret_name(name) || !url_credentials(value).empty() || !keys_in(value).empty() ||
         value.starts_with(web_token_prefix);
}

std::string secret_mask(std::string_view name, std::size_t length) {
  // The name may be cut short, so a digest of it and the length goes first: no mask begins with another.
  std::uint32_t digest = 2166136261U + static_cast<std::uint32_t>(length);
  for (const unsigned char c : name) digest = (digest ^ c) * 16777619U;
  std::string mask = "~~";
  for (int i = 0; i < 5; ++i, digest /= 26) mask += static_cast<char>('a' + (digest % 26));
  mask.append("~secret~").append(name).resize(length, '~');
  return mask;
}

class Secrets::Search {
 public:
  explicit Search(std::vector<Disguise> disguises)
      : disguises_(std::move(disguises)),
        plain_(texts(&Disguise::plain)),
        masked_(texts(&Disguise::masked)) {}

  bool hide(std::string& bytes) const {
    bool found = false;
    for (const std::size_t i : plain_.found_in(bytes))
      found |= respell(bytes, disguises_[i].plain, disguises_[i].masked);
    return found;
  }

  /// In the opposite order, since neighbours can share a base64 digit.
  void reveal(std::string& bytes) const {
    const std::set<std::size_t> found = masked_.found_in(bytes);
    for (const std::size_t i : std::views::reverse(found))
      respell(bytes, disguises_[i].masked, disguises_[i].plain);
  }

 private:
  [[nodiscard]] std::vector<std::string_view> texts(Spelling Disguise::* side) const {
    std::vector<std::string_view> all;
    all.reserve(disguises_.size());
    for (const Disguise& disguise : disguises_) all.emplace_back((disguise.*side).text);
    return all;
  }

  std::vector<Disguise> disguises_;
  Sieve plain_;
  Sieve masked_;
};

Secrets::Secrets(const Variables& variables) {
  for (const auto& [name, value] : variables) add_variable(name, value);
}

void Secrets::add_variable(std::string_view name, std::string_view value) {
  // A variable such as SSH_AUTH_SOCK names where the credential is, and the path itself is harmless.
  const bool is_path = value.starts_with('/') && ::access(std::string(value).c_str(), F_OK) == 0;
  if (!is_secret(name, value) || is_path) return;
  const std::string_view credentials = url_credentials(value);
  add(name, credentials.empty() ? value : credentials.substr(credentials.find(':') + 1));
}

void Secrets::add(std::string_view name, std::string_view value) {
  const bool plain_word = std::ranges::all_of(value, [](unsigned char c) { return std::islower(c) != 0; });
  if (value.size() < 8 || (value.size() < 12 && !has_digit(value)) || (plain_word && value.size() < 16))
    return;
  const std::lock_guard lock(mutex_);
  if (names_.emplace(value, name).second) search_.reset();
}

std::shared_ptr<const Secrets::Search> Secrets::search() const {
  const std::lock_guard lock(mutex_);
  if (search_) return search_;
  std::vector<Disguise> all;
  for (const auto& [value, name] : names_)
    std::ranges::move(disguises_of(name, value), std::back_inserter(all));
  // Longest first, since one credential may contain another.
  std::ranges::stable_sort(all, std::greater(), [](const Disguise& each) { return each.plain.text.size(); });
  return search_ = std::make_shared<const Search>(std::move(all));
}

bool Secrets::hide(std::string& bytes) const { return search()->hide(bytes); }

std::string Secrets::hidden(std::string bytes) const {
  hide(bytes);
  return bytes;
}

void Secrets::reveal(std::string& bytes) const { search()->reveal(bytes); }

}  // namespace elsewise
