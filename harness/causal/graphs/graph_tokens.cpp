#include "harness/causal/graphs/graph_tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "support/text.h"

namespace elsewise {
namespace {

using Kind = GraphToken::Kind;

/// What editors and word processors put in the place of plain characters.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> typography = {{{"\uFEFF", ""},
                                                                                      {"\r\n", "\n"},
                                                                                      {"\r", "\n"},
                                                                                      {"\u00A0", " "},
                                                                                      {"“", "\""},
                                                                                      {"”", "\""},
                                                                                      {"→", "->"},
                                                                                      {"←", "<-"},
                                                                                      {"↔", "<->"}}};
constexpr std::array<std::string_view, 12> symbols = {"<->", "->", "<-", "--", "{", "}",
                                                      "[",   "]",  "=",  ";",  ",", ":"};

std::size_t word_length(std::string_view text) {
  const auto is_letter = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c >= 0x80;
  };
  std::size_t length = 0;
  while (length < text.size()) {
    const bool is_hyphen = text[length] == '-' && length + 1 < text.size() && is_letter(text[length + 1]);
    if (!is_hyphen && !is_letter(text[length])) break;
    ++length;
  }
  return length;
}

/// Both return npos where the text never closes.
std::size_t quoted_length(std::string_view text) {
  for (std::size_t i = 1; i < text.size(); i += text[i] == '\\' ? 2 : 1) {
    if (text[i] == '"') return i + 1;
  }
  return std::string_view::npos;
}

std::size_t html_length(std::string_view text) {
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    depth += text[i] == '<' ? 1 : text[i] == '>' ? -1 : 0;
    if (depth == 0) return i + 1;
  }
  return std::string_view::npos;
}

/// The length of the space or comment at the start of the text.
std::size_t blank_length(std::string_view text, int line) {
  if (text.starts_with("//") || text.starts_with('#')) return std::min(text.find('\n'), text.size());
  if (!text.starts_with("/*")) return std::isspace(static_cast<unsigned char>(text.front())) != 0 ? 1 : 0;
  const std::size_t close = text.find("*/", 2);
  if (close == std::string_view::npos) throw graph_error(line, "a comment is never closed");
  return close + 2;
}

/// Adds the token at the start of the text, and returns its length.
std::size_t add_token(std::string_view text, int line, std::vector<GraphToken>& tokens) {
  const bool is_html = text.starts_with('<') && !tokens.empty() && tokens.back().is("=");
  if (is_html || text.starts_with('"')) {
    const std::size_t length = is_html ? html_length(text) : quoted_length(text);
    if (length == std::string_view::npos) throw graph_error(line, "a quotation is never closed");
    tokens.push_back({Kind::quoted, replace_all(trim(text.substr(1, length - 2)), "\\\"", "\""), line});
    return length;
  }
  const auto symbol = std::ranges::find_if(symbols, [&](std::string_view s) { return text.starts_with(s); });
  const bool is_symbol = symbol != symbols.end();
  const std::size_t length = is_symbol ? symbol->size() : word_length(text);
  if (length == 0) {
    throw graph_error(
        line, fmt::format("'{}' is not expected here", text.front()),
        "Edges are written a -> b, a <- b or a <-> b. Put other signs in a name in double quotes.");
  }
  tokens.push_back({is_symbol ? Kind::symbol : Kind::word, std::string(text.substr(0, length)), line});
  return length;
}

}  // namespace

Error graph_error(int line, const std::string& cause, std::string remedy) {
  return bad_input(fmt::format("line {} of the graph: {}", line, cause), std::move(remedy));
}

std::vector<GraphToken> graph_tokens(std::string_view text) {
  std::string plain(text);
  for (const auto& [typeset, typed] : typography) plain = replace_all(plain, typeset, typed);
  std::vector<GraphToken> tokens;
  int line = 1;
  for (std::string_view rest = plain; !rest.empty();) {
    std::size_t length = blank_length(rest, line);
    if (length == 0) length = add_token(rest, line, tokens);
    line += static_cast<int>(std::ranges::count(rest.substr(0, length), '\n'));
    rest.remove_prefix(length);
  }
  tokens.push_back({Kind::end, "the end", line});
  return tokens;
}

}  // namespace elsewise
