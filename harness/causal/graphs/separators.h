// Lists the minimal sets that d-separate two nodes.
//
// A graph can have exponentially many, and trying subsets takes exponential time even to find one. But a
// minimal set lies among the ancestors of the two nodes, and there d-separation is plain separation in the
// moral graph (van der Zander, Liśkiewicz and Textor). Takata's method lists those separators with polynomial
// work between one and the next, so the cost follows the number asked for.
#pragma once

#include <vector>

#include "harness/causal/graphs/graph.h"

namespace elsewise {

struct SeparatorSearch {
  Node near = 0;  // the first set listed is the one closest to this node
  Node far = 0;
  Nodes given;  // conditioned on anyway, and left out of the sets
  NodeSet usable;
  std::size_t limit = 1;
};

std::vector<Nodes> minimal_separators(const Graph& graph, const SeparatorSearch& search);

}  // namespace elsewise
