#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace elsewise {

struct GraphToken {
  enum class Kind { word, quoted, symbol, end };
  Kind kind = Kind::end;
  std::string text;
  int line = 1;

  [[nodiscard]] bool is_name() const { return kind == Kind::word || kind == Kind::quoted; }
  [[nodiscard]] bool is(std::string_view symbol) const { return kind == Kind::symbol && text == symbol; }
  [[nodiscard]] bool is_arrow() const { return is("->") || is("<-") || is("<->") || is("--"); }
};

/// The names and symbols of dagitty or DOT text, without comments. The last token is the end.
std::vector<GraphToken> graph_tokens(std::string_view text);

Error graph_error(int line, const std::string& cause, std::string remedy = {});

}  // namespace elsewise
