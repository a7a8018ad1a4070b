#include "harness/causal/graphs/identification.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "harness/causal/graphs/separators.h"
#include "support/error.h"

namespace elsewise {
namespace {

using Kind = Flaw::Kind;

/// A graph as one effect sees it.
class Study {
 public:
  Study(const Graph& graph, CausalQuery query)
      : graph_(graph), query_(query), follows_treatment_(graph.descendants({query.treatment})), cut_(graph) {
    const NodeSet leads_to_outcome = graph.ancestors({query.outcome});
    for (Node node = 0; node < graph.size(); ++node) {
      if (node == query.treatment || !follows_treatment_[node] || !leads_to_outcome[node]) continue;
      carriers_.push_back(node);
      cut_.disconnect(query.treatment, node);
    }
    forbidden_ = graph.descendants(carriers_);
  }

  [[nodiscard]] bool follows_treatment(Node node) const { return follows_treatment_[node]; }

  /// What is wrong with holding `adjusted` fixed, when `source` must reach the outcome by the effect alone.
  [[nodiscard]] std::optional<Flaw> flaw(const Nodes& source, const Nodes& adjusted, Kind if_open) const {
    const Nodes given = joined(adjusted, graph_.selected());
    for (const Node node : given) {
      if (node == query_.outcome) return consequence(node);
      if (std::ranges::count(carriers_, node) > 0) return mediator(node);
    }
    const auto open = open_path(cut_, source, {query_.outcome}, given);
    if (open && first_collider(graph_, *open)) return collider(*open, given);
    for (const Node node : given) {
      if (forbidden_[node]) return consequence(node);
    }
    if (!open) return std::nullopt;
    return with_path(if_open, std::nullopt, *open,
                     if_open == Kind::confounded
                         ? "a back-door path stays open"
                         : fmt::format("'{}' is tied to the outcome other than through the treatment",
                                       graph_.name(open->front())));
  }

  /// Minimal sets of permitted nodes that close every path from `source` to the outcome but the effect.
  [[nodiscard]] std::vector<Nodes> blocking_sets(Node source, std::size_t limit) const {
    const auto is_forbidden = [&](Node node) -> bool { return forbidden_[node] || node == query_.outcome; };
    if (std::ranges::any_of(graph_.selected(), is_forbidden)) return {};
    NodeSet usable(graph_.size());
    for (Node node = 0; node < graph_.size(); ++node) {
      usable[node] = !graph_.is_latent(node) && !is_forbidden(node) && node != query_.treatment;
    }
    return minimal_separators(cut_, {query_.outcome, source, graph_.selected(), usable, limit});
  }

  [[nodiscard]] Flaw with_path(Kind kind, std::optional<Node> node, const Path& path,
                               const std::string& cause) const {
    return {kind, node, path, fmt::format("{}: {}", cause, path_text(graph_, path))};
  }

  [[nodiscard]] Path from_treatment(Node node) const {
    return *directed_path(graph_, query_.treatment, {node});
  }

 private:
  [[nodiscard]] std::string holding(Node node) const {
    const bool selected = std::ranges::count(graph_.selected(), node) > 0;
    return fmt::format("{} '{}'", selected ? "selecting rows on" : "adjusting for", graph_.name(node));
  }

  /// The directed path from the treatment through `via` to `end`.
  [[nodiscard]] Path through(Node via, Node end) const {
    Path path = from_treatment(via);
    path.pop_back();
    return joined(path, *directed_path(graph_, via, {end}));
  }

  [[nodiscard]] Flaw mediator(Node node) const {
    return with_path(Kind::mediator, node, through(node, query_.outcome),
                     holding(node) + ", a mediator, blocks part of the effect");
  }

  [[nodiscard]] Flaw consequence(Node node) const {
    if (node == query_.outcome) {
      return {Kind::consequence, node, {node}, holding(node) + ", the outcome itself, distorts the effect"};
    }
    const NodeSet causes = graph_.ancestors({node});
    const Node via = causes[query_.outcome]
                         ? query_.outcome
                         : *std::ranges::find_if(carriers_, [&](Node n) { return causes[n]; });
    return with_path(Kind::consequence, node, through(via, node),
                     fmt::format("{}, a consequence of {}, distorts the effect", holding(node),
                                 via == query_.outcome ? "the outcome" : "a mediator"));
  }

  [[nodiscard]] Flaw collider(const Path& path, const Nodes& given) const {
    const Node meeting = *first_collider(graph_, path);
    const Node held = directed_path(graph_, meeting, given)->back();
    const std::string role = held == meeting
                                 ? "a collider"
                                 : fmt::format("a consequence of the collider '{}'", graph_.name(meeting));
    return with_path(Kind::collider, held, path,
                     fmt::format("{}, {}, opens a false path", holding(held), role));
  }

  const Graph& graph_;
  CausalQuery query_;
  NodeSet follows_treatment_;
  Nodes carriers_;     // the nodes after the treatment on its paths to the outcome
  NodeSet forbidden_;  // they and their descendants
  Graph cut_;          // the graph without the first edge of each of those paths
};

/// Each node plays one part, and must be observed to play it.
std::optional<Flaw> unusable(const Graph& graph, CausalQuery query, const Nodes& parts,
                             const Nodes& adjusted) {
  NodeSet taken = graph.set_of(adjusted);
  for (const Node node : joined({query.treatment, query.outcome}, parts)) {
    if (taken[node]) throw bad_input(fmt::format("'{}' is given two parts to play", graph.name(node)));
    taken[node] = true;
  }
  for (const Node node : joined(parts, graph.selected())) {
    const bool is_source = node == query.treatment || std::ranges::count(parts, node) > 0;
    if (is_source && std::ranges::count(graph.selected(), node) > 0) {
      throw bad_input(fmt::format("rows are selected on '{}', so it does not vary", graph.name(node)),
                      "If it still varies, draw the selection as a node of its own.");
    }
  }
  for (const Node node : joined(parts, adjusted)) {
    if (!graph.is_latent(node)) continue;
    return Flaw{Kind::latent, node, {node}, fmt::format("'{}' is latent in the graph", graph.name(node))};
  }
  return std::nullopt;
}

bool moves_treatment(const Graph& graph, CausalQuery query, Node instrument, const Nodes& adjusted) {
  return open_path(graph, {instrument}, {query.treatment}, joined(adjusted, graph.selected())).has_value();
}

}  // namespace

const char* name_of(Kind kind) {
  constexpr std::array names = {"latent",     "mediator",   "collider", "consequence",
                                "confounded", "irrelevant", "leak"};
  return names.at(static_cast<std::size_t>(kind));
}

bool meets_backdoor(const Graph& graph, CausalQuery query, const Nodes& adjusted) {
  const NodeSet follows = graph.descendants({query.treatment});
  const Nodes given = joined(adjusted, graph.selected());
  if (std::ranges::any_of(given, [&](Node node) { return follows[node]; })) return false;
  Graph back_doors = graph;
  for (const Node child : graph.children(query.treatment)) back_doors.disconnect(query.treatment, child);
  return !open_path(back_doors, {query.treatment}, {query.outcome}, given);
}

std::optional<Flaw> adjustment_flaw(const Graph& graph, CausalQuery query, const Nodes& adjusted) {
  if (auto flaw = unusable(graph, query, {}, adjusted)) return flaw;
  return Study(graph, query).flaw({query.treatment}, adjusted, Kind::confounded);
}

std::vector<Nodes> minimal_adjustment_sets(const Graph& graph, CausalQuery query, std::size_t limit) {
  return Study(graph, query).blocking_sets(query.treatment, limit);
}

std::optional<Flaw> instrument_flaw(const Graph& graph, CausalQuery query, const Nodes& instruments,
                                    const Nodes& adjusted) {
  if (auto flaw = unusable(graph, query, instruments, adjusted)) return flaw;
  const Study study(graph, query);
  for (const Node node : instruments) {
    const std::string& name = graph.name(node);
    if (study.follows_treatment(node)) {
      return study.with_path(Kind::consequence, node, study.from_treatment(node),
                             fmt::format("'{}' is a consequence of the treatment", name));
    }
    if (!moves_treatment(graph, query, node, adjusted)) {
      return Flaw{
          Kind::irrelevant, node, {node}, fmt::format("no open path joins '{}' to the treatment", name)};
    }
  }
  return study.flaw(instruments, adjusted, Kind::leak);
}

std::vector<GraphInstrument> find_instruments(const Graph& graph, CausalQuery query) {
  const Study study(graph, query);
  const NodeSet selected = graph.set_of(graph.selected());
  std::vector<GraphInstrument> found;
  for (const Node node : graph.named_nodes()) {
    if (graph.is_latent(node) || selected[node] || node == query.outcome || study.follows_treatment(node))
      continue;
    // The set nearest the outcome cuts the fewest paths to the treatment, so no other needs to be tried.
    for (Nodes& given : study.blocking_sets(node, 1)) {
      if (moves_treatment(graph, query, node, given)) found.push_back({node, std::move(given)});
    }
  }
  return found;
}

std::optional<Flaw> proxy_flaw(const Graph& graph, CausalQuery query, const Nodes& treatment_proxies,
                               const Nodes& outcome_proxies, const Nodes& adjusted) {
  if (auto flaw = unusable(graph, query, joined(treatment_proxies, outcome_proxies), adjusted)) return flaw;
  const Study study(graph, query);
  // An edge a <-> b is a cause of those two alone, which no proxy reads; only named nodes are the confounder.
  Nodes known = adjusted;
  for (const Node node : graph.named_nodes()) {
    if (graph.is_latent(node) && !study.follows_treatment(node)) known.push_back(node);
  }
  if (auto flaw = study.flaw({query.treatment}, joined(known, outcome_proxies), Kind::confounded))
    return flaw;
  known = joined(known, graph.selected());
  if (const auto path =
          open_path(graph, treatment_proxies, {query.outcome}, joined(known, {query.treatment}))) {
    return study.with_path(
        Kind::leak, path->front(), *path,
        "a treatment proxy is tied to the outcome other than through the hidden confounder");
  }
  if (const auto path =
          open_path(graph, outcome_proxies, joined(treatment_proxies, {query.treatment}), known)) {
    return study.with_path(Kind::leak, path->front(), *path,
                           "an outcome proxy is tied to the treatment or its proxy other than through the "
                           "hidden confounder");
  }
  return std::nullopt;
}

}  // namespace elsewise
