#include "harness/causal/graphs/paths.h"

#include <algorithm>

namespace elsewise {
namespace {

/// A node, and whether the path came into it at the head of an arrow.
struct Arrival {
  Node node = 0;
  bool at_head = false;
  std::optional<std::size_t> previous;
};

/// Breadth-first search. `may_pass(arrival, to_child)` says whether the path may go on in that direction.
template <class MayPass>
std::optional<Path> shortest_path(const Graph& graph, const Nodes& from, const Nodes& to, MayPass may_pass) {
  const NodeSet is_end = graph.set_of(to);
  std::vector<bool> seen(2 * graph.size());
  std::vector<Arrival> queue;
  const auto arrive = [&](const Nodes& nodes, bool at_head, std::optional<std::size_t> previous) {
    for (const Node node : nodes) {
      auto mark = seen[2 * node + (at_head ? 1 : 0)];
      if (!mark) queue.push_back({node, at_head, previous});
      mark = true;
    }
  };
  arrive(from, false, std::nullopt);
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const Arrival arrival = queue[next];
    if (is_end[arrival.node]) {
      Path path;
      for (std::optional at = next; at; at = queue[*at].previous) path.push_back(queue[*at].node);
      std::ranges::reverse(path);
      return path;
    }
    if (may_pass(arrival, true)) arrive(graph.children(arrival.node), true, next);
    if (may_pass(arrival, false)) arrive(graph.parents(arrival.node), false, next);
  }
  return std::nullopt;
}

std::optional<Path> path_along_arrows(const Graph& graph, const Nodes& from, const Nodes& to) {
  return shortest_path(graph, from, to, [](const Arrival&, bool to_child) { return to_child; });
}

}  // namespace

std::optional<Path> open_path(const Graph& graph, const Nodes& from, const Nodes& to, const Nodes& given) {
  const NodeSet is_given = graph.set_of(given);
  const NodeSet leads_to_given = graph.ancestors(given);
  return shortest_path(graph, from, to, [&](const Arrival& arrival, bool to_child) -> bool {
    const bool collides = arrival.at_head && !to_child;
    return collides ? leads_to_given[arrival.node] : !is_given[arrival.node];
  });
}

std::optional<Path> directed_path(const Graph& graph, Node from, const Nodes& to) {
  return path_along_arrows(graph, {from}, to);
}

std::optional<Path> find_cycle(const Graph& graph) {
  for (Node node = 0; node < graph.size(); ++node) {
    if (const auto back = path_along_arrows(graph, graph.children(node), {node}))
      return joined({node}, *back);
  }
  return std::nullopt;
}

std::optional<Node> first_collider(const Graph& graph, const Path& path) {
  for (std::size_t i = 1; i + 1 < path.size(); ++i) {
    if (graph.causes(path[i - 1], path[i]) && graph.causes(path[i + 1], path[i])) return path[i];
  }
  return std::nullopt;
}

std::string path_text(const Graph& graph, const Path& path) {
  std::string text = graph.name(path.front());
  for (std::size_t i = 1; i < path.size(); ++i) {
    if (graph.name(path[i]).empty()) continue;
    const bool after_unnamed_cause = graph.name(path[i - 1]).empty();
    text += after_unnamed_cause ? " <-> " : graph.causes(path[i - 1], path[i]) ? " -> " : " <- ";
    text += graph.name(path[i]);
  }
  return text;
}

}  // namespace elsewise
