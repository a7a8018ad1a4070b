#include "harness/causal/graphs/graph_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "harness/causal/graphs/graph_tokens.h"
#include "harness/causal/graphs/paths.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr int max_depth = 100;

/// In lower case. One that is written without a value, as dagitty's are, has the value "true".
using Attributes = std::map<std::string, std::string>;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

/// What `node [...]` and `edge [...]` have set so far, inside one pair of braces.
struct Scope {
  Attributes node;
  Attributes edge;
  int depth = 0;
};

struct Statement {
  Nodes mentioned;
  bool has_edge = false;
  bool is_bare_name = false;
};

class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(graph_tokens(text)) {}

  Diagram parse() {
    if (skip_heading()) {
      group({});
    } else {
      statements({});
    }
    skip(";");
    if (peek().kind != GraphToken::Kind::end) throw unexpected("the end of the graph");
    return std::move(diagram_);
  }

 private:
  [[nodiscard]] const GraphToken& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }

  [[nodiscard]] bool at_keyword(std::initializer_list<std::string_view> keywords) const {
    return peek().kind == GraphToken::Kind::word && is_one_of(lower(peek().text), keywords);
  }

  [[nodiscard]] Error unexpected(std::string_view wanted) const {
    return graph_error(peek().line, fmt::format("expected {}, found '{}'", wanted, excerpt(peek().text, 40)));
  }

  bool skip(std::string_view symbol) {
    const bool present = peek().is(symbol);
    if (present) ++next_;
    return present;
  }

  std::string name() {
    if (!peek().is_name()) throw unexpected("a name");
    return tokens_[next_++].text;
  }

  /// Moves to the brace after "dag", "digraph G" or "subgraph cluster", if that is what comes next.
  bool skip_opening(std::initializer_list<std::string_view> keywords) {
    const std::size_t length = peek(1).is_name() ? 2 : 1;
    if (!at_keyword(keywords) || !peek(length).is("{")) return false;
    next_ += length;
    return true;
  }

  bool skip_heading() {
    if (at_keyword({"strict"}) && peek(1).is_name()) ++next_;
    if (skip_opening({"pdag", "mag", "pag"})) {
      throw graph_error(peek().line, "it stands for a class of graphs", "Give one DAG, as dag { ... }.");
    }
    return skip_opening({"dag", "digraph", "graph"});
  }

  Attributes attributes(Attributes values) {
    while (skip("[")) {
      while (!skip("]")) {
        const std::string key = lower(name());
        values[key] = skip("=") ? lower(name()) : "true";
        if (!skip(",")) skip(";");
      }
    }
    return values;
  }

  Nodes group(Scope scope) {
    if (++scope.depth > max_depth) throw graph_error(peek().line, "the braces are nested too deeply");
    skip("{");
    Nodes mentioned = statements(scope);
    if (!skip("}")) throw unexpected("'}'");
    return mentioned;
  }

  Nodes statements(Scope scope) {
    Nodes mentioned;
    Statement previous;
    while (!peek().is("}") && peek().kind != GraphToken::Kind::end) {
      if (skip(";")) {
        previous = {};
        continue;
      }
      const bool after_comma = skip(",");
      const int line = peek().line;
      const bool same_line = next_ > 0 && tokens_[next_ - 1].line == line;
      Statement current = statement(scope);
      if (same_line) check_not_run_together(previous, current, after_comma, line);
      mentioned = joined(std::move(mentioned), current.mentioned);
      previous = std::move(current);
    }
    std::ranges::sort(mentioned);
    mentioned.erase(std::ranges::unique(mentioned).begin(), mentioned.end());
    return mentioned;
  }

  /// "task size -> y" and "a, b -> c" would otherwise lose an edge without a word.
  static void check_not_run_together(const Statement& first, const Statement& second, bool comma, int line) {
    if ((first.is_bare_name && second.has_edge) || (first.has_edge && second.is_bare_name)) {
      throw graph_error(
          line, "a name stands loose beside an edge",
          comma ? "Write several ends as {a b} -> c, and part statements with semicolons."
                : "Put a name with spaces in double quotes, and part statements with semicolons.");
    }
  }

  Statement statement(Scope& scope) {
    if (at_keyword({"node", "edge", "graph"}) && peek(1).is("[")) {
      const std::string subject = lower(name());
      Attributes ignored;
      Attributes& defaults = subject == "node" ? scope.node : subject == "edge" ? scope.edge : ignored;
      defaults = attributes(defaults);
      return {};
    }
    if (peek().is_name() && peek(1).is("=")) {
      next_ += 2;
      name();
      return {};
    }
    return chain(scope);
  }

  /// Ends joined by arrows, then attributes: of the edges, or of the nodes where there is no arrow.
  Statement chain(const Scope& scope) {
    const std::size_t start = next_;
    std::vector<Nodes> ends = {end(scope)};
    std::vector<GraphToken> arrows;
    while (peek().is_arrow()) {
      arrows.push_back(tokens_[next_++]);
      ends.push_back(end(scope));
    }
    const Attributes given = attributes(arrows.empty() ? Attributes() : scope.edge);
    Statement statement{
        .mentioned = ends.front(), .has_edge = !arrows.empty(), .is_bare_name = next_ == start + 1};
    if (arrows.empty()) mark(ends.front(), given);
    for (std::size_t i = 0; i < arrows.size(); ++i) {
      connect(ends[i], arrows[i], ends[i + 1], given);
      statement.mentioned = joined(std::move(statement.mentioned), ends[i + 1]);
    }
    return statement;
  }

  Nodes end(const Scope& scope) {
    if (skip_opening({"subgraph"}) || peek().is("{")) return group(scope);
    if (peek().text.empty()) throw unexpected("a name");
    const std::size_t known = diagram_.graph.size();
    const Node node = diagram_.graph.add(name());
    if (node == known) mark({node}, scope.node);
    while (skip(":")) name();  // a port only says where an arrow is drawn
    return {node};
  }

  void mark(const Nodes& nodes, const Attributes& given) {
    for (const auto& [key, value] : given) {
      const bool on = !is_one_of(value, {"false", "no", "0"});
      for (const Node node : nodes) {
        const auto note = [&](std::vector<std::string>& names) {
          const std::string& name = diagram_.graph.name(node);
          if (std::ranges::count(names, name) == 0) names.push_back(name);
        };
        if (on ? is_one_of(key, {"latent", "unobserved", "l", "u"}) : key == "observed")
          diagram_.graph.hide(node);
        if (!on) continue;
        if (is_one_of(key, {"selected", "s"})) diagram_.graph.select(node);
        if (is_one_of(key, {"exposure", "treatment", "e"})) note(diagram_.treatments);
        if (is_one_of(key, {"outcome", "o"})) note(diagram_.outcomes);
        if (is_one_of(key, {"adjusted", "a"})) note(diagram_.adjusted);
      }
    }
  }

  /// An edge means what its drawing shows.
  void connect(const Nodes& left, const GraphToken& arrow, const Nodes& right, Attributes given) {
    if (given["style"].find("invis") != std::string::npos) return;
    if (arrow.is("--") || given["dir"] == "none") {
      throw graph_error(arrow.line, "an edge has no direction",
                        "Write a -> b if a causes b, or a <-> b if something unlogged causes both.");
    }
    const bool backwards = arrow.is("<-") != (given["dir"] == "back");
    for (const Node a : left) {
      for (const Node b : right) {
        if (arrow.is("<->") || given["dir"] == "both") {
          diagram_.graph.confound(a, b);
        } else {
          diagram_.graph.connect(backwards ? b : a, backwards ? a : b);
        }
      }
    }
  }

  std::vector<GraphToken> tokens_;
  std::size_t next_ = 0;
  Diagram diagram_;
};

}  // namespace

Diagram parse_diagram(std::string_view text) {
  Diagram diagram = Parser(text).parse();
  if (diagram.graph.size() == 0)
    throw bad_input("the graph is empty", "Write one edge a line, as cause -> effect.");
  if (const auto cycle = find_cycle(diagram.graph)) {
    throw bad_input(
        "the graph has a cycle: " + path_text(diagram.graph, *cycle),
        "Give a variable that feeds back one node for each time, such as load_before and load_after.");
  }
  return diagram;
}

}  // namespace elsewise
