// What a graph allows: which columns may be adjusted for, and which may serve as instruments or proxies.
// Every check is conditional on the graph's selected nodes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/causal/graphs/paths.h"

namespace elsewise {

/// Why a design would give a biased answer.
struct Flaw {
  enum class Kind { latent, mediator, collider, consequence, confounded, irrelevant, leak };
  Kind kind = Kind::confounded;
  std::optional<Node> node;  // the one to blame, if there is one
  Path path;
  std::string text;  // a sentence that ends with the path
};

const char* name_of(Flaw::Kind kind);

/// Pearl's criterion: no descendant of the treatment, and every back-door path blocked.
bool meets_backdoor(const Graph& graph, CausalQuery query, const Nodes& adjusted);

/// The complete criterion of Shpitser, VanderWeele and Robins: empty exactly when adjusting is unbiased.
std::optional<Flaw> adjustment_flaw(const Graph& graph, CausalQuery query, const Nodes& adjusted);

/// Up to `limit` valid sets of observed nodes from which nothing can be dropped. The first lies nearest the
/// outcome, and so tends to give the most precise estimate.
std::vector<Nodes> minimal_adjustment_sets(const Graph& graph, CausalQuery query, std::size_t limit);

struct GraphInstrument {
  Node node = 0;
  Nodes given;  // it is an instrument only once these are adjusted for
};

std::optional<Flaw> instrument_flaw(const Graph& graph, CausalQuery query, const Nodes& instruments,
                                    const Nodes& adjusted);
std::vector<GraphInstrument> find_instruments(const Graph& graph, CausalQuery query);

/// The conditions of proximal inference, with the graph's latent nodes as the hidden confounder.
std::optional<Flaw> proxy_flaw(const Graph& graph, CausalQuery query, const Nodes& treatment_proxies,
                               const Nodes& outcome_proxies, const Nodes& adjusted);

}  // namespace elsewise
