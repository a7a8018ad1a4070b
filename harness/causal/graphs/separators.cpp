#include "harness/causal/graphs/separators.h"

#include <algorithm>

namespace elsewise {
namespace {

/// The moral graph of the nodes that matter to a search. A node and its parents are joined through one
/// extra hub, not pairwise, which keeps it as small as the graph. A hub can never be part of a separator.
class MoralGraph {
 public:
  MoralGraph(const Graph& graph, const SeparatorSearch& search)
      : neighbours_(2 * graph.size()), near_(search.near), far_(search.far), usable_(search.usable) {
    usable_.resize(size());
    usable_[near_] = usable_[far_] = false;
    const NodeSet matters = graph.ancestors(joined({near_, far_}, search.given));
    const NodeSet is_given = graph.set_of(search.given);
    for (Node node = 0; node < graph.size(); ++node) {
      if (!matters[node]) continue;
      const Node hub = graph.size() + node;
      for (const Node member : joined({node}, graph.parents(node))) {
        if (is_given[member]) continue;
        neighbours_[hub].push_back(member);
        neighbours_[member].push_back(hub);
      }
    }
  }

  [[nodiscard]] std::size_t size() const { return neighbours_.size(); }

  /// The minimal separator that lies closest to the near node without using any of `passed`.
  [[nodiscard]] std::optional<Nodes> closest_separator(const Nodes& passed) const {
    NodeSet stops = usable_;
    for (const Node node : passed) stops[node] = false;
    const NodeSet near_side = spread(near_, stops);
    if (near_side[far_]) return std::nullopt;
    for (Node node = 0; node < size(); ++node) stops[node] = stops[node] && near_side[node];
    const NodeSet far_side = spread(far_, stops);
    Nodes separator;
    for (Node node = 0; node < size(); ++node) {
      if (stops[node] && far_side[node]) separator.push_back(node);
    }
    return separator;
  }

 private:
  /// What can be reached from `start`, arriving at the stops but not going through them.
  [[nodiscard]] NodeSet spread(Node start, const NodeSet& stops) const {
    NodeSet reached(size());
    reached[start] = true;
    for (Nodes pending = {start}; !pending.empty();) {
      const Node node = pending.back();
      pending.pop_back();
      for (const Node next : neighbours_[node]) {
        if (!reached[next] && !stops[next]) pending.push_back(next);
        reached[next] = true;
      }
    }
    return reached;
  }

  std::vector<Nodes> neighbours_;
  Node near_;
  Node far_;
  NodeSet usable_;
};

/// The separators that lie beyond all of `passed` and hold all of `kept`.
struct Branch {
  Nodes passed;
  Nodes kept;
};

}  // namespace

std::vector<Nodes> minimal_separators(const Graph& graph, const SeparatorSearch& search) {
  const MoralGraph moral(graph, search);
  std::vector<Nodes> found;
  std::vector<Branch> pending = {{}};
  while (!pending.empty() && found.size() < search.limit) {
    Branch branch = std::move(pending.back());
    pending.pop_back();
    const auto separator = moral.closest_separator(branch.passed);
    const auto is_member = [&](Node node) { return std::ranges::binary_search(*separator, node); };
    if (!separator || !std::ranges::all_of(branch.kept, is_member)) continue;
    found.push_back(*separator);
    // Every other separator of this branch has a first member of this one that it lies beyond.
    for (const Node node : *separator) {
      if (std::ranges::count(branch.kept, node) > 0) continue;
      pending.push_back({joined(branch.passed, {node}), branch.kept});
      branch.kept.push_back(node);
    }
  }
  return found;
}

}  // namespace elsewise
