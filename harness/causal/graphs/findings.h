// All that a graph says about one effect, in the words and the JSON that commands print.
#pragma once

#include "harness/causal/graphs/identification.h"
#include "support/json.h"

namespace elsewise {

struct GraphFindings {
  std::optional<Path> effect_path;
  std::optional<Flaw> unadjusted;  // why the plain comparison is biased
  std::vector<Nodes> adjustment_sets;
  bool has_more_sets = false;
  std::vector<GraphInstrument> instruments;
};

GraphFindings examine(const Graph& graph, CausalQuery query, std::size_t max_sets);

Json findings_json(const Graph& graph, const GraphFindings& findings);
std::string findings_text(const Graph& graph, CausalQuery query, const GraphFindings& findings);

/// Null for no flaw.
Json flaw_json(const Graph& graph, const std::optional<Flaw>& flaw);

/// "a, b", or "nothing".
std::string nodes_text(const Graph& graph, const Nodes& nodes);

/// What to do instead of a flawed design.
std::string way_out(const Graph& graph, CausalQuery query);

}  // namespace elsewise
