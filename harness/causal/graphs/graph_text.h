// Reads a graph written for dagitty or for Graphviz. The two languages share their shape (names, arrows,
// braces and attributes in brackets), so one parser reads both, and a bare list of edges too.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/causal/graphs/graph.h"

namespace elsewise {

/// A graph, and the parts that its text gives to nodes.
struct Diagram {
  Graph graph;
  std::vector<std::string> treatments;
  std::vector<std::string> outcomes;
  std::vector<std::string> adjusted;
};

/// Takes UTF-8. A syntax error names its line; a cycle is printed.
Diagram parse_diagram(std::string_view text);

}  // namespace elsewise
