#include "harness/causal/graphs/design_check.h"

#include <algorithm>

#include "harness/causal/graphs/findings.h"
#include "harness/causal/logs/plan.h"
#include "harness/causal/table/groups.h"
#include "harness/causal/table/rows.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

void select_by(Graph& graph, const Table& table, const std::string& condition, std::optional<Node> harmless) {
  // This one selects on whether a value was logged, of which the graph says nothing.
  if (trim(condition).ends_with(" present")) return;
  const std::string column = condition_column(condition);
  const Node node = graph.node(column);
  if (node == harmless) return;
  if (has_at_most(table.column(column).values, 1)) {
    graph.select(node);
    return;
  }
  // A range of values does not hold the column fixed: it opens what the column would open, and closes
  // nothing.
  const Node kept = graph.add(condition);
  graph.connect(node, kept);
  graph.select(kept);
}

/// What must be added to `adjusted`.
Nodes called_for(Graph graph, CausalQuery query, const Nodes& adjusted, const Nodes& instruments) {
  for (const Node node : adjusted) graph.select(node);
  if (instruments.empty()) {
    const auto sets = minimal_adjustment_sets(graph, query, 1);
    return sets.empty() ? Nodes() : sets.front();
  }
  Nodes needed;
  for (const auto& [node, given] : find_instruments(graph, query)) {
    if (std::ranges::count(instruments, node) > 0) needed = joined(needed, given);
  }
  std::ranges::sort(needed);
  needed.erase(std::ranges::unique(needed).begin(), needed.end());
  return needed;
}

}  // namespace

Terms checked_covariates(Diagram diagram, const Table& table, Question question, const GraphDesign& design) {
  Graph& graph = diagram.graph;
  const auto nodes_in = [&](const Terms& terms) { return graph.nodes(columns_in(table, terms)); };
  const CausalQuery query =
      graph.query(columns_in(table, {question.treatment}).at(0), columns_in(table, {question.outcome}).at(0));
  for (const Node node : graph.named_nodes()) {
    if (!table.has(graph.name(node))) graph.hide(node);
  }
  const Nodes instruments = nodes_in(design.instruments);
  const bool has_proxies = !design.treatment_proxies.empty() && !design.outcome_proxies.empty();
  // Choosing which arms to compare biases nothing, unless an instrument is what moves rows between them.
  const auto harmless = instruments.empty() ? std::optional(query.treatment) : std::nullopt;
  for (const std::string& condition : design.conditions) select_by(graph, table, condition, harmless);

  const auto adjusted = [&] { return nodes_in(completed(table, question).covariates); };
  const bool has_models = !question.propensity_model.empty() || !question.outcome_model.empty();
  if (question.covariates.empty() && !has_models) {
    question.covariates = diagram.adjusted;
    if (question.covariates.empty() && !has_proxies) {
      const Nodes fixed = question.segment.empty() ? Nodes() : nodes_in({question.segment});
      question.covariates = graph.names(called_for(graph, query, fixed, instruments));
    }
  }
  const auto flaw = has_proxies           ? proxy_flaw(graph, query, nodes_in(design.treatment_proxies),
                                                       nodes_in(design.outcome_proxies), adjusted())
                    : instruments.empty() ? adjustment_flaw(graph, query, adjusted())
                                          : instrument_flaw(graph, query, instruments, adjusted());
  if (flaw) throw refusal(flaw->text, way_out(graph, query));
  return question.covariates;
}

}  // namespace elsewise
