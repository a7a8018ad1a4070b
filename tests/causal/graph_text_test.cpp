#include "harness/causal/graphs/graph_text.h"

#include <doctest/doctest.h>

#include <set>

#include "harness/causal/graphs/paths.h"
#include "support/error.h"

namespace elsewise {
namespace {

using Edges = std::set<std::string>;

Edges edges_of(std::string_view text) {
  const Graph graph = parse_diagram(text).graph;
  Edges edges;
  for (Node node = 0; node < graph.size(); ++node) {
    const Nodes& children = graph.children(node);
    if (graph.name(node).empty()) {
      edges.insert(path_text(graph, {children.front(), node, children.back()}));
      continue;
    }
    for (const Node child : children) edges.insert(path_text(graph, {node, child}));
  }
  return edges;
}

void check_rejected(const std::string& text, const char* cause) {
  CHECK_THROWS_WITH_AS(parse_diagram(text), doctest::Contains(cause), Error);
}

}  // namespace

TEST_CASE("dagitty, DOT and a bare list of edges give the same graph") {
  const Edges expected = {"risk -> assistant", "risk -> resolved", "assistant -> resolved"};
  CHECK(edges_of("dag { bb=\"0,0,1,1\" risk -> {assistant resolved} assistant -> resolved }") == expected);
  CHECK(edges_of("resolved <- risk -> assistant -> resolved") == expected);
  CHECK(edges_of("risk → assistant\r\nrisk → resolved # a comment\r\nassistant->resolved") == expected);
  CHECK(edges_of(R"(strict digraph "Tickets" {
    rankdir=LR; node [shape=box, fontsize=-1.5];  /* a -> b */
    subgraph cluster_0 { label=<<b>Before</b>>; "risk" }
    risk:e -> assistant:w [label="routes \"hard\" ones"][color=red];
    resolved -> risk [dir=back];  // drawn the other way
    assistant -> resolved;
    resolved -> assistant [style=invis];
  })") == expected);
}

TEST_CASE("names may hold spaces, hyphens and other alphabets") {
  CHECK(edges_of("\"task size\" -> user-tier->größe") ==
        Edges{"task size -> user-tier", "user-tier -> größe"});
  CHECK(edges_of("dag -> node -> graph") == Edges{"dag -> node", "node -> graph"});
}

TEST_CASE("a double arrow is a hidden common cause") {
  CHECK(edges_of("a <-> b") == Edges{"a <-> b"});
  CHECK(edges_of("digraph { { edge [dir=both]; a -> b } b -> c }") == Edges{"a <-> b", "b -> c"});
}

TEST_CASE("attributes give nodes their parts") {
  const Diagram diagram = parse_diagram(R"(dag {
    t [exposure,pos="-1.2,0.5"]
    y [outcome]
    u [latent]; v [observed="no"]; w [latent=false]; x [adjusted]; s [selected]
    {u v w x} -> {t y}
  })");
  const Graph& graph = diagram.graph;
  CHECK(diagram.treatments == std::vector<std::string>{"t"});
  CHECK(diagram.outcomes == std::vector<std::string>{"y"});
  CHECK(diagram.adjusted == std::vector<std::string>{"x"});
  CHECK(graph.selected() == Nodes{graph.node("s")});
  CHECK(graph.is_latent(graph.node("u")));
  CHECK(graph.is_latent(graph.node("v")));
  CHECK_FALSE(graph.is_latent(graph.node("w")));
}

TEST_CASE("text that is not one DAG is rejected with its cause") {
  check_rejected("a -> b -> c -> a", "cycle: a -> b -> c -> a");
  check_rejected("a -> a", "cycle: a -> a");
  check_rejected("graph {\n a -- b }", "line 2 of the graph: an edge has no direction");
  check_rejected("pag { a -> b }", "class of graphs");
  check_rejected("task size -> y", "stands loose");
  check_rejected("a, b -> c", "stands loose");
  check_rejected("dag { a -> b", "expected '}'");
  check_rejected("dag { a -> b } dag { c -> d }", "expected the end");
  check_rejected("a -> ", "expected a name");
  check_rejected("a => b", "'>' is not expected");
  check_rejected("\"a -> b", "never closed");
  check_rejected("// nothing", "empty");
  check_rejected(std::string(100'000, '{'), "nested too deeply");
}

}  // namespace elsewise
