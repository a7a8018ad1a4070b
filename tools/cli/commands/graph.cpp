#include <fmt/format.h>

#include <algorithm>

#include "harness/causal/graphs/findings.h"
#include "tools/cli/graph_file.h"

namespace elsewise {
namespace {

constexpr int refused = static_cast<int>(Status::refused);

/// The node named by an option, else the one that the graph's text marks.
std::string part(const Arguments& arguments, const std::string& option,
                 const std::vector<std::string>& marked, std::string_view mark) {
  if (const auto typed = arguments.text(option)) return *typed;
  if (marked.size() == 1) return marked.front();
  throw bad_input(fmt::format("the graph marks {} nodes as [{}]", marked.size(), mark),
                  fmt::format("Name one with {}.", option));
}

Output separation(const Graph& graph, const Arguments& arguments) {
  const Nodes from = graph.nodes(arguments.list("--from"));
  const Nodes to = graph.nodes(arguments.list("--to"));
  const Nodes given = joined(graph.nodes(arguments.list("--given")), graph.selected());
  if (from.empty() || to.empty()) throw bad_input("a test of d-separation needs both --from and --to");
  const NodeSet is_end = graph.set_of(to);
  const NodeSet is_given = graph.set_of(given);
  for (const Node node : joined(from, to)) {
    if (is_given[node] || (is_end[node] && std::ranges::count(from, node) > 0)) {
      throw bad_input(fmt::format("'{}' is in more than one of --from, --to and --given", graph.name(node)));
    }
  }
  const auto path = open_path(graph, from, to, given);
  return {{{"separated", !path}, {"path", path ? Json(path_text(graph, *path)) : Json()}},
          fmt::format("{} and {} are {} given {}{}\n", nodes_text(graph, from), nodes_text(graph, to),
                      path ? "connected" : "d-separated", nodes_text(graph, given),
                      path ? ": " + path_text(graph, *path) : ".")};
}

/// Adds the verdict on the design that the user proposes, which alone then sets the exit status.
void judge(const Graph& graph, CausalQuery query, const Nodes& adjusted, const Nodes& instruments,
           Output& output) {
  const auto flaw = instruments.empty() ? adjustment_flaw(graph, query, adjusted)
                                        : instrument_flaw(graph, query, instruments, adjusted);
  output.json["check"] = {{"adjust", graph.names(adjusted)},
                          {"instruments", graph.names(instruments)},
                          {"valid", !flaw},
                          {"backdoor", meets_backdoor(graph, query, adjusted)},
                          {"flaw", flaw_json(graph, flaw)}};
  std::string design = "Adjusting for " + nodes_text(graph, adjusted);
  if (!instruments.empty()) design += " with the instrument " + nodes_text(graph, instruments);
  output.text += flaw ? fmt::format("\nRefused: {}\n{}\n", flaw->text, way_out(graph, query))
                      : fmt::format("\n{} is valid.\n", design);
  output.status = flaw ? refused : 0;
}

Output run(const Arguments& arguments) {
  const Diagram diagram = read_diagram(*arguments.text("FILE"), arguments);
  const Graph& graph = diagram.graph;
  if (arguments.has("--from") || arguments.has("--to") || arguments.has("--given")) {
    return separation(graph, arguments);
  }
  const std::string treatment = part(arguments, "--treatment", diagram.treatments, "exposure");
  const std::string outcome = part(arguments, "--outcome", diagram.outcomes, "outcome");
  const CausalQuery query = graph.query(treatment, outcome);
  const GraphFindings findings =
      examine(graph, query, arguments.integer("--max-sets", 1, 10'000).value_or(20));

  Output output{{{"treatment", treatment}, {"outcome", outcome}}, findings_text(graph, query, findings)};
  output.json.update(findings_json(graph, findings));
  const Nodes adjusted =
      graph.nodes(arguments.has("--adjust") ? arguments.list("--adjust") : diagram.adjusted);
  if (arguments.has("--adjust") || arguments.has("--instrument") || !adjusted.empty()) {
    judge(graph, query, adjusted, graph.nodes(arguments.list("--instrument")), output);
  } else if (findings.adjustment_sets.empty() && findings.instruments.empty()) {
    output.text += way_out(graph, query) + '\n';
    output.status = refused;
  }
  return output;
}

}  // namespace

Command graph_command() {
  return {
      "graph",
      "Say what a causal graph lets you adjust for, or use as an instrument",
      {"elsewise graph routing.dag --treatment verifier --outcome success",
       "elsewise graph routing.dag --treatment verifier --outcome success --adjust complexity,retries",
       "elsewise graph routing.dot --from flag --to success --given verifier"},
      {{"FILE", "", "A graph as dagitty or DOT text, or - for standard input", true},
       {"--treatment", "NODE", "The cause (default: the node marked [exposure])"},
       {"--outcome", "NODE", "Its effect (default: the node marked [outcome])"},
       {"--adjust", "A,B", "Check this adjustment set (default: the nodes marked [adjusted])", false, true},
       {"--instrument", "Z", "Check this instrument, given --adjust", false, true},
       {"--latent", "A,B", "Nodes that are not logged, besides those marked [latent]", false, true},
       {"--selected", "A,B", "Nodes by which rows were kept, besides those marked [selected]", false, true},
       {"--max-sets", "N", "List at most this many adjustment sets (default: 20)"},
       {"--from", "A,B", "Test whether these nodes are d-separated from --to", false, true},
       {"--to", "A,B", "The other side of that test", false, true},
       {"--given", "A,B", "What that test conditions on", false, true}},
      run};
}

}  // namespace elsewise
