#include "support/spellings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <nlohmann/json.hpp>

#include "support/json_span.h"
#include "support/secrets.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// The text in base64, where `offset` bytes of a group of three come before it.
Spelling in_base64(std::string_view text, unsigned offset) {
  Spelling spelling;
  unsigned pending = 0;
  unsigned count = offset * 2;
  for (const unsigned char byte : text) {
    pending = (pending << 8) | byte;
    for (count += 8; count >= 6; count -= 6) spelling.text += digits[(pending >> (count - 6)) & 63];
  }
  if (count > 0) spelling.after = {(63U << (6 - count)) & 63, (pending << (6 - count)) & 63};
  if (offset > 0) {
    spelling.before = {63U >> (offset * 2), static_cast<unsigned>(digits.find(spelling.text.front()))};
    spelling.text.erase(0, 1);
  }
  return spelling;
}

Spelling for_urls(Spelling base64) {
  base64.text = replace_all(replace_all(base64.text, "+", "-"), "/", "_");
  return base64;
}

/// As the `base64` command breaks its lines.
Spelling in_lines(Spelling base64) {
  constexpr std::size_t width = 76;
  const std::size_t shared = base64.after.bits != 0 ? 1 : 0;
  for (std::size_t at = width; at < base64.text.size() + shared; at += width + 1)
    base64.text.insert(at, "\n");
  return base64;
}

std::string percent_encoded(std::string_view text, std::string_view spared, bool capitals = true) {
  std::string out;
  for (const unsigned char c : text) {
    if (std::isalnum(c) != 0 || spared.find(static_cast<char>(c)) != std::string_view::npos) {
      out += static_cast<char>(c);
    } else {
      out += capitals ? fmt::format("%{:02X}", c) : fmt::format("%{:02x}", c);
    }
  }
  return out;
}

/// Equally many, in the same order, for any text.
std::vector<Spelling> encodings(std::string_view text) {
  const auto as_form = [](const std::string& encoded) { return replace_all(encoded, "%20", "+"); };
  std::vector<Spelling> all = {{std::string(text)},
                               {percent_encoded(text, "-_.~")},
                               {percent_encoded(text, "-_.~", false)},
                               {percent_encoded(text, "-_.~/")},      // Python's quote
                               {percent_encoded(text, "-_.~!*'()")},  // encodeURIComponent
                               {as_form(percent_encoded(text, "-_.~"))},
                               {as_form(percent_encoded(text, "-_.*"))},  // URLSearchParams
                               in_lines(in_base64(text, 0))};
  for (const unsigned offset : {0, 1, 2}) {
    all.push_back(in_base64(text, offset));
    all.push_back(for_urls(all.back()));
  }
  return all;
}

std::string unquoted(const std::string& json) { return json.substr(1, json.size() - 2); }

std::string with_codes_for(std::string text, std::string_view characters) {
  for (const char c : characters)
    text = replace_all(text, std::string(1, c), fmt::format("\\u{:04x}", static_cast<int>(c)));
  return text;
}

/// The text in a JSON string, as each common library writes it.
std::vector<std::string> escapings(const std::string& text) {
  const std::string least = unquoted(json_quote(text));
  const std::string ascii =
      unquoted(nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace));
  return {least, ascii, replace_all(ascii, "/", "\\/"),  // PHP
          with_codes_for(least, "<>&"),                  // Go
          with_codes_for(least, "<>&='")};               // Gson
}

/// Adds a disguise unless it is known, and then its forms in JSON strings, to this depth. Where the mask
/// cannot be spelt as the value is, `label` gives it one of its own.
void add_disguise(std::vector<Disguise>& all, Disguise disguise, const std::string& label, int depth) {
  auto& [plain, masked] = disguise;
  const auto has_text = [&](const Disguise& known) { return known.plain.text == plain.text; };
  const auto has_mask = [&](const Disguise& known) { return known.masked.text == masked.text; };
  if (std::ranges::any_of(all, has_text)) return;
  if (masked.text.size() != plain.text.size() || std::ranges::any_of(all, has_mask))
    masked.text = secret_mask(label, plain.text.size());
  all.push_back(disguise);
  if (depth == 0) return;
  const std::vector<std::string> texts = escapings(plain.text);
  const std::vector<std::string> masks = escapings(masked.text);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    std::tie(plain.text, masked.text) = std::tie(texts[i], masks[i]);
    add_disguise(all, disguise, fmt::format("{}~{}", label, i), depth - 1);
  }
}

/// It keeps the characters that JSON must escape, so that it grows as the value does when it is quoted.
std::string mask_for(std::string_view name, std::string_view value) {
  std::string mask = secret_mask(name, value.size());
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (value[i] == '"' || value[i] == '\\' || static_cast<unsigned char>(value[i]) < ' ') mask[i] = value[i];
  }
  return mask;
}

bool holds(const std::string& bytes, std::size_t at, SharedDigit shared) {
  if (shared.bits == 0) return true;
  const std::size_t digit = at < bytes.size() ? digits.find(bytes[at]) : std::string_view::npos;
  return digit != std::string_view::npos && (digit & shared.bits) == shared.value;
}

void set(std::string& bytes, std::size_t at, SharedDigit shared) {
  if (shared.bits != 0) bytes[at] = digits[(digits.find(bytes[at]) & ~shared.bits) | shared.value];
}

}  // namespace

std::vector<Disguise> disguises_of(std::string_view name, std::string_view value) {
  constexpr int json_depth = 2;  // a tool call's arguments are JSON in a string
  const std::vector<Spelling> plain = encodings(value);
  const std::vector<Spelling> masked = encodings(mask_for(name, value));
  std::vector<Disguise> all;
  for (std::size_t i = 0; i < plain.size(); ++i)
    add_disguise(all, {plain[i], masked[i]}, fmt::format("{}~{}", name, i), json_depth);
  return all;
}

bool respell(std::string& bytes, const Spelling& from, const Spelling& to) {
  const std::size_t size = from.text.size();
  bool found = false;
  for (std::size_t at = 0;;) {
    const void* match = ::memmem(bytes.data() + at, bytes.size() - at, from.text.data(), size);
    if (match == nullptr) return found;
    at = static_cast<const char*>(match) - bytes.data();
    if (!holds(bytes, at - 1, from.before) || !holds(bytes, at + size, from.after)) {
      ++at;
      continue;
    }
    bytes.replace(at, size, to.text);
    set(bytes, at - 1, to.before);
    set(bytes, at + size, to.after);
    at += size;
    found = true;
  }
}

}  // namespace elsewise
