// Every verdict about a graph comes with the path that proves it, so these searches return paths, not flags.
#pragma once

#include <optional>
#include <string>

#include "harness/causal/graphs/graph.h"

namespace elsewise {

/// Neighbouring nodes, from one end to the other.
using Path = Nodes;

/// A shortest path that `given` leaves open. There is none exactly when `from` and `to` are d-separated.
std::optional<Path> open_path(const Graph& graph, const Nodes& from, const Nodes& to, const Nodes& given);

/// A shortest path along the arrows to any of `to`; just `from`, if that is one of them.
std::optional<Path> directed_path(const Graph& graph, Node from, const Nodes& to);

/// A path along the arrows that ends where it began.
std::optional<Path> find_cycle(const Graph& graph);

/// The first node at which two of the path's arrows meet.
std::optional<Node> first_collider(const Graph& graph, const Path& path);

/// "verifier <- complexity -> success".
std::string path_text(const Graph& graph, const Path& path);

}  // namespace elsewise
