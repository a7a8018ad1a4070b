#include "harness/causal/graphs/graph.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace elsewise {

Node Graph::append(Entry entry) {
  if (size() == max_nodes) throw bad_input(fmt::format("the graph has more than {} nodes", max_nodes));
  nodes_.push_back(std::move(entry));
  return size() - 1;
}

Node Graph::add(const std::string& name) {
  if (const auto known = find(name)) return *known;
  const Node node = append({.name = name});
  return by_name_[name] = node;
}

void Graph::connect(Node cause, Node effect) {
  if (causes(cause, effect)) return;
  if (++edges_ > max_edges) throw bad_input(fmt::format("the graph has more than {} edges", max_edges));
  nodes_[cause].children.push_back(effect);
  nodes_[effect].parents.push_back(cause);
}

void Graph::disconnect(Node cause, Node effect) {
  edges_ -= std::erase(nodes_[cause].children, effect);
  std::erase(nodes_[effect].parents, cause);
}

void Graph::confound(Node a, Node b) {
  const Node cause = append({.latent = true});
  connect(cause, a);
  connect(cause, b);
}

void Graph::select(Node node) {
  if (std::ranges::count(selected_, node) == 0) selected_.push_back(node);
}

bool Graph::causes(Node cause, Node effect) const { return std::ranges::count(children(cause), effect) > 0; }

std::optional<Node> Graph::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::nullopt : std::optional(found->second);
}

Node Graph::node(std::string_view name) const {
  if (const auto known = find(name)) return *known;
  throw bad_input(fmt::format("the graph has no node '{}'", name), suggest(name, names(named_nodes())));
}

Nodes Graph::nodes(const std::vector<std::string>& names) const {
  Nodes nodes;
  for (const std::string& name : names) nodes.push_back(node(name));
  return nodes;
}

std::vector<std::string> Graph::names(const Nodes& nodes) const {
  std::vector<std::string> names;
  for (const Node node : nodes) names.push_back(name(node));
  return names;
}

Nodes Graph::named_nodes() const {
  Nodes named;
  for (Node node = 0; node < size(); ++node) {
    if (!name(node).empty()) named.push_back(node);
  }
  return named;
}

CausalQuery Graph::query(std::string_view treatment, std::string_view outcome) const {
  const CausalQuery query{node(treatment), node(outcome)};
  if (treatment == outcome) throw bad_input(fmt::format("'{}' is both treatment and outcome", outcome));
  for (const Node end : {query.treatment, query.outcome}) {
    if (is_latent(end)) throw bad_input(fmt::format("'{}' is latent, so no log can show it", name(end)));
  }
  return query;
}

NodeSet Graph::set_of(const Nodes& nodes) const {
  NodeSet set(size());
  for (const Node node : nodes) set[node] = true;
  return set;
}

NodeSet Graph::reach(Nodes pending, Nodes Entry::* next) const {
  NodeSet reached = set_of(pending);
  while (!pending.empty()) {
    const Node node = pending.back();
    pending.pop_back();
    for (const Node neighbour : nodes_[node].*next) {
      if (!reached[neighbour]) pending.push_back(neighbour);
      reached[neighbour] = true;
    }
  }
  return reached;
}

NodeSet Graph::ancestors(const Nodes& nodes) const { return reach(nodes, &Entry::parents); }
NodeSet Graph::descendants(const Nodes& nodes) const { return reach(nodes, &Entry::children); }

Nodes joined(Nodes first, const Nodes& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace elsewise
