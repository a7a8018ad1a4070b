#include "harness/causal/graphs/findings.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace elsewise {
namespace {

std::string instrument_text(const Graph& graph, const GraphInstrument& instrument) {
  const std::string& name = graph.name(instrument.node);
  return instrument.given.empty() ? name : name + ", adjusting for " + nodes_text(graph, instrument.given);
}

}  // namespace

GraphFindings examine(const Graph& graph, CausalQuery query, std::size_t max_sets) {
  GraphFindings findings{.effect_path = directed_path(graph, query.treatment, {query.outcome}),
                         .unadjusted = adjustment_flaw(graph, query, {}),
                         .adjustment_sets = minimal_adjustment_sets(graph, query, max_sets + 1),
                         .instruments = find_instruments(graph, query)};
  findings.has_more_sets = findings.adjustment_sets.size() > max_sets;
  if (findings.has_more_sets) findings.adjustment_sets.pop_back();
  return findings;
}

Json flaw_json(const Graph& graph, const std::optional<Flaw>& flaw) {
  if (!flaw) return nullptr;
  return {{"kind", name_of(flaw->kind)},
          {"node", flaw->node ? Json(graph.name(*flaw->node)) : Json()},
          {"path", path_text(graph, flaw->path)},
          {"text", flaw->text}};
}

Json findings_json(const Graph& graph, const GraphFindings& findings) {
  Json sets = Json::array();
  for (const Nodes& set : findings.adjustment_sets) sets.push_back(graph.names(set));
  Json instruments = Json::array();
  for (const auto& [node, given] : findings.instruments) {
    instruments.push_back({{"name", graph.name(node)}, {"given", graph.names(given)}});
  }
  return {{"effect_path", findings.effect_path ? Json(path_text(graph, *findings.effect_path)) : Json()},
          {"unadjusted", flaw_json(graph, findings.unadjusted)},
          {"adjustment_sets", sets},
          {"more_adjustment_sets", findings.has_more_sets},
          {"instruments", instruments}};
}

std::string findings_text(const Graph& graph, CausalQuery query, const GraphFindings& findings) {
  std::string text =
      fmt::format("Effect of {} on {}\n", graph.name(query.treatment), graph.name(query.outcome));
  if (!findings.effect_path) text += "No directed path joins them: by this graph the effect is zero.\n";
  if (!findings.unadjusted) {
    text += "The plain comparison is unbiased: nothing needs adjusting for.\n";
  } else {
    text += fmt::format("The plain comparison is biased, as {}\n", findings.unadjusted->text);
    text += findings.adjustment_sets.empty() ? "\nNo set of observed nodes removes the bias.\n"
                                             : "\nMinimal adjustment sets (any one will do)\n";
    for (const Nodes& set : findings.adjustment_sets) text += "  " + nodes_text(graph, set) + '\n';
    if (findings.has_more_sets) text += "  and more: raise --max-sets to see them\n";
  }
  if (!findings.instruments.empty()) text += "\nInstruments\n";
  for (const GraphInstrument& instrument : findings.instruments) {
    text += "  " + instrument_text(graph, instrument) + '\n';
  }
  return text;
}

std::string nodes_text(const Graph& graph, const Nodes& nodes) {
  return nodes.empty() ? "nothing" : fmt::format("{}", fmt::join(graph.names(nodes), ", "));
}

std::string way_out(const Graph& graph, CausalQuery query) {
  for (const Nodes& set : minimal_adjustment_sets(graph, query, 1)) {
    return fmt::format("By this graph it is enough to adjust for {}.", nodes_text(graph, set));
  }
  for (const GraphInstrument& instrument : find_instruments(graph, query)) {
    return fmt::format("No adjustment removes the bias, but there is an instrument: {}.",
                       instrument_text(graph, instrument));
  }
  return graph.selected().empty()
             ? "No adjustment removes the bias. Log the hidden cause or two proxies of it, or randomize."
             : "No adjustment removes the bias. Use the rows that the selection left out too.";
}

}  // namespace elsewise
