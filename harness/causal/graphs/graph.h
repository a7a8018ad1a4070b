// A causal graph: what the user believes about which variables cause which.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace elsewise {

using Node = std::size_t;
using Nodes = std::vector<Node>;

/// A set of a graph's nodes, as one flag a node.
using NodeSet = std::vector<bool>;

/// The two ends of the effect that is asked about.
struct CausalQuery {
  Node treatment = 0;
  Node outcome = 0;
};

class Graph {
 public:
  static constexpr std::size_t max_nodes = 5'000;
  static constexpr std::size_t max_edges = 200'000;

  /// The node of this name, added if it is new.
  Node add(const std::string& name);
  void connect(Node cause, Node effect);
  void disconnect(Node cause, Node effect);
  /// `a <-> b`: a latent cause of both, which has no name.
  void confound(Node a, Node b);
  void hide(Node node) { nodes_[node].latent = true; }
  /// Says that rows were kept or dropped by this node's value, so that every answer is conditional on it.
  void select(Node node);

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] const std::string& name(Node node) const { return nodes_[node].name; }
  [[nodiscard]] bool is_latent(Node node) const { return nodes_[node].latent; }
  [[nodiscard]] const Nodes& parents(Node node) const { return nodes_[node].parents; }
  [[nodiscard]] const Nodes& children(Node node) const { return nodes_[node].children; }
  [[nodiscard]] bool causes(Node cause, Node effect) const;
  [[nodiscard]] const Nodes& selected() const { return selected_; }

  [[nodiscard]] std::optional<Node> find(std::string_view name) const;
  /// An unknown name is an error that suggests the nearest.
  [[nodiscard]] Node node(std::string_view name) const;
  [[nodiscard]] Nodes nodes(const std::vector<std::string>& names) const;
  [[nodiscard]] std::vector<std::string> names(const Nodes& nodes) const;
  /// Every node that has a name, in the order of first mention.
  [[nodiscard]] Nodes named_nodes() const;
  [[nodiscard]] CausalQuery query(std::string_view treatment, std::string_view outcome) const;

  [[nodiscard]] NodeSet set_of(const Nodes& nodes) const;
  /// Both include `nodes` themselves.
  [[nodiscard]] NodeSet ancestors(const Nodes& nodes) const;
  [[nodiscard]] NodeSet descendants(const Nodes& nodes) const;

 private:
  struct Entry {
    std::string name;
    bool latent = false;
    Nodes parents;
    Nodes children;
  };

  Node append(Entry entry);
  [[nodiscard]] NodeSet reach(Nodes pending, Nodes Entry::* next) const;

  std::vector<Entry> nodes_;
  std::map<std::string, Node, std::less<>> by_name_;
  Nodes selected_;
  std::size_t edges_ = 0;
};

Nodes joined(Nodes first, const Nodes& second);

}  // namespace elsewise
