#include "support/json_span.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "support/number.h"

namespace elsewise {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

std::size_t skip_spaces(std::string_view text, std::size_t at) {
  while (at < text.size() && is_space(text[at])) ++at;
  return at;
}

std::size_t scalar_end(std::string_view text, std::size_t at) {
  while (at < text.size() && text[at] != ',' && text[at] != '}' && text[at] != ']' && !is_space(text[at]))
    ++at;
  return at;
}

bool is_scalar(std::string_view word) {
  if (word == "true" || word == "false" || word == "null" || word == "NaN") return true;
  if (word.starts_with('-')) word.remove_prefix(1);
  if (word == "Infinity") return true;
  if (word.empty() || word[0] < '0' || word[0] > '9') return false;
  if (word.size() > 1 && word[0] == '0' && word[1] >= '0' && word[1] <= '9') return false;
  double ignored = 0;
  return std::from_chars(word.begin(), word.end(), ignored).ptr == word.end();
}

/// The offset past the value at `at`, or npos if it is malformed.
std::size_t checked_end(std::string_view text, std::size_t at, int depth) {
  if (at >= text.size() || depth > JsonSpan::max_depth) return npos;
  const char open = text[at];
  if (open == '"') return json_string_end(text, at);
  if (open != '{' && open != '[') {
    const std::size_t end = scalar_end(text, at);
    return is_scalar(text.substr(at, end - at)) ? end : npos;
  }
  const auto next_is = [&](char c) { return at < text.size() && text[at] == c; };
  const char close = open == '{' ? '}' : ']';
  at = skip_spaces(text, at + 1);
  if (next_is(close)) return at + 1;
  while (true) {
    if (open == '{') {
      if (!next_is('"')) return npos;
      at = skip_spaces(text, json_string_end(text, at));
      if (!next_is(':')) return npos;
      at = skip_spaces(text, at + 1);
    }
    at = skip_spaces(text, checked_end(text, at, depth + 1));
    if (next_is(close)) return at + 1;
    if (!next_is(',')) return npos;
    at = skip_spaces(text, at + 1);
  }
}

/// The offset past the value at `at`, in a text already known to be well formed.
std::size_t value_end(std::string_view text, std::size_t at) {
  if (text[at] != '"' && text[at] != '{' && text[at] != '[') return scalar_end(text, at);
  int depth = 0;
  do {
    const char c = text[at];
    at = c == '"' ? json_string_end(text, at) : at + 1;
    depth += static_cast<int>(c == '{' || c == '[') - static_cast<int>(c == '}' || c == ']');
  } while (depth > 0);
  return at;
}

void append_utf8(std::string& out, unsigned code) {
  const int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<unsigned, 4> lead = {0, 0xC0, 0xE0, 0xF0};
  out += static_cast<char>(lead[tail] | (code >> (6 * tail)));
  for (int i = tail - 1; i >= 0; --i) out += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3F));
}

/// Takes a leading \uXXXX off the text if its code lies in the range.
std::optional<unsigned> take_code(std::string_view& text, unsigned low, unsigned high) {
  unsigned code = 0;
  if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
  if (std::from_chars(&text[2], &text[2] + 4, code, 16).ptr != &text[2] + 4) return std::nullopt;
  if (code < low || code > high) return std::nullopt;
  text.remove_prefix(6);
  return code;
}

constexpr std::string_view escape_letters = "\"\\bfnrt";
constexpr std::string_view escaped_bytes = "\"\\\b\f\n\r\t";

/// A lone surrogate becomes its three-byte form, which `json_quote` turns back into the escape.
std::string unescape(std::string_view rest) {
  std::string out;
  out.reserve(rest.size());
  for (std::size_t slash = 0; (slash = rest.find('\\')) != npos;) {
    out += rest.substr(0, slash);
    rest.remove_prefix(slash);
    if (const auto code = take_code(rest, 0, 0xFFFF)) {
      const auto low = *code >= 0xD800 && *code < 0xDC00 ? take_code(rest, 0xDC00, 0xDFFF) : std::nullopt;
      append_utf8(out, low ? 0x10000 + ((*code - 0xD800) << 10) + (*low - 0xDC00) : *code);
    } else {
      const std::size_t known = escape_letters.find(rest[1]);
      out += known == npos ? rest[1] : escaped_bytes[known];
      rest.remove_prefix(2);
    }
  }
  return out.append(rest);
}

}  // namespace

std::size_t json_string_end(std::string_view text, std::size_t quote) {
  for (std::size_t at = quote; (at = text.find('"', at + 1)) != npos;) {
    std::size_t slashes = 0;
    while (text[at - 1 - slashes] == '\\') ++slashes;
    if (slashes % 2 == 0) return at + 1;
  }
  return npos;
}

JsonSpan JsonSpan::parse(std::string_view text) {
  const std::size_t begin = skip_spaces(text, 0);
  const std::size_t end = checked_end(text, begin, 0);
  if (end == npos || skip_spaces(text, end) != text.size()) return {};
  return JsonSpan(text.substr(begin, end - begin));
}

/// Calls `visit(key, value)` until it returns false. An array's keys are absent.
template <class Visit>
void JsonSpan::each_child(Visit visit) const {
  std::size_t at = skip_spaces(raw_, 1);
  const auto take = [&] {
    const std::size_t begin = at;
    const std::size_t end = value_end(raw_, at);
    at = skip_spaces(raw_, skip_spaces(raw_, end) + 1);
    return JsonSpan(raw_.substr(begin, end - begin));
  };
  while (at + 1 < raw_.size()) {
    const JsonSpan key = is_object() ? take() : JsonSpan();
    if (!visit(key, take())) return;
  }
}

std::string JsonSpan::text() const {
  if (is_string()) return unescape(raw_.substr(1, raw_.size() - 2));
  return has_value() ? std::string(raw_) : std::string();
}

std::optional<double> JsonSpan::number() const { return number_in<double>(raw_); }
std::optional<std::int64_t> JsonSpan::integer() const { return number_in<std::int64_t>(raw_); }

bool JsonSpan::operator==(std::string_view text) const {
  if (!is_string()) return false;
  const std::string_view inside = raw_.substr(1, raw_.size() - 2);
  return inside.find('\\') == npos ? inside == text : unescape(inside) == text;
}

JsonSpan JsonSpan::operator[](std::string_view key) const {
  JsonSpan found;
  if (!is_object()) return found;
  each_child([&](JsonSpan name, JsonSpan value) {
    if (name == key) found = value;
    return !found;
  });
  return found;
}

JsonSpan JsonSpan::at(std::size_t index) const {
  JsonSpan found;
  if (!is_array()) return found;
  each_child([&](JsonSpan, JsonSpan value) {
    if (index-- == 0) found = value;
    return !found;
  });
  return found;
}

std::vector<JsonSpan> JsonSpan::items() const {
  std::vector<JsonSpan> all;
  if (!is_array()) return all;
  each_child([&](JsonSpan, JsonSpan value) {
    all.push_back(value);
    return true;
  });
  return all;
}

std::vector<std::pair<JsonSpan, JsonSpan>> JsonSpan::members() const {
  std::vector<std::pair<JsonSpan, JsonSpan>> all;
  if (!is_object()) return all;
  each_child([&](JsonSpan key, JsonSpan value) {
    all.emplace_back(key, value);
    return true;
  });
  return all;
}

std::string json_quote(std::string_view text) {
  std::string out;
  out.reserve(text.size() + (text.size() / 8) + 2);
  out += '"';
  const auto byte = [&](std::size_t i) -> unsigned {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0;
  };
  const auto append_code = [&](unsigned code) {
    out += "\\u";
    for (int shift = 12; shift >= 0; shift -= 4) out += "0123456789abcdef"[(code >> shift) & 15];
  };
  std::size_t copied = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const unsigned c = static_cast<unsigned char>(text[i]);
    if (c >= 0x20 && c != '"' && c != '\\' && c != 0xED) continue;
    if (c == 0xED && ((byte(i + 1) & 0xE0) != 0xA0 || (byte(i + 2) & 0xC0) != 0x80)) continue;
    out += text.substr(copied, i - copied);
    if (c == 0xED) {
      append_code(0xD000 | ((byte(i + 1) & 0x3F) << 6) | (byte(i + 2) & 0x3F));
      i += 2;
    } else if (const std::size_t known = escaped_bytes.find(text[i]); known != npos) {
      out += '\\';
      out += escape_letters[known];
    } else {
      append_code(c);
    }
    copied = i + 1;
  }
  out += text.substr(copied);
  out += '"';
  return out;
}

std::string splice(std::string_view whole, JsonSpan part, std::string_view replacement) {
  return std::string(whole).replace(part.raw().data() - whole.data(), part.raw().size(), replacement);
}

std::string with_member(JsonSpan object, std::string_view key, std::string_view value) {
  if (const JsonSpan old = object[key]) return splice(object.raw(), old, value);
  std::string out(object.is_object() ? object.raw() : "{}");
  out.pop_back();
  if (skip_spaces(out, 1) < out.size()) out += ',';
  return out.append(json_quote(key)).append(":").append(value).append("}");
}

std::string without_member(JsonSpan object, std::string_view key) {
  std::string out = "{";
  for (const auto& [name, value] : object.members()) {
    if (name == key) continue;
    if (out.size() > 1) out += ',';
    out.append(name.raw().begin(), value.raw().end());
  }
  return out + '}';
}

std::string canonical(JsonSpan value) {
  if (value.is_string()) return json_quote(value.text());
  if (!value.is_object() && !value.is_array()) return std::string(value.raw());
  std::vector<std::string> parts;
  for (const auto& [key, member] : value.members()) parts.push_back(canonical(key) + ':' + canonical(member));
  std::ranges::sort(parts);
  for (const JsonSpan item : value.items()) parts.push_back(canonical(item));
  std::string out(1, value.raw().front());
  for (const std::string& part : parts) out.append(out.size() > 1 ? "," : "").append(part);
  return out + value.raw().back();
}

}  // namespace elsewise
