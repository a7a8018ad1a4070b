#include "harness/causal/graphs/identification.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "harness/causal/graphs/graph_text.h"
#include "support/files.h"
#include "tests/fixtures.h"

namespace elsewise {
namespace {

using Names = std::vector<std::string>;

/// The effect of t on y in a graph given as text.
struct Example {
  explicit Example(std::string_view text) : graph(parse_diagram(text).graph), query(graph.query("t", "y")) {}

  [[nodiscard]] std::string verdict(const std::optional<Flaw>& flaw) const {
    return flaw ? fmt::format("{}: {}", name_of(flaw->kind), path_text(graph, flaw->path)) : "valid";
  }
  [[nodiscard]] std::string adjusting(const Names& names) const {
    return verdict(adjustment_flaw(graph, query, graph.nodes(names)));
  }
  [[nodiscard]] std::string instrument(const Names& adjusted = {}) const {
    return verdict(instrument_flaw(graph, query, {graph.node("z")}, graph.nodes(adjusted)));
  }
  [[nodiscard]] std::string proxies() const {
    return verdict(proxy_flaw(graph, query, {graph.node("z")}, {graph.node("w")}, {}));
  }

  Graph graph;
  CausalQuery query;
};

Graph random_graph(std::size_t size, unsigned edge_percent, std::mt19937& random) {
  Graph graph;
  for (Node node = 0; node < size; ++node) {
    graph.add(std::to_string(node));
    for (Node earlier = 0; earlier < node; ++earlier) {
      if (random() % 100 < edge_percent) graph.connect(earlier, node);
    }
  }
  return graph;
}

std::vector<Nodes> subsets(const Nodes& nodes) {
  std::vector<Nodes> all = {{}};
  for (const Node node : nodes) {
    for (std::size_t i = 0, known = all.size(); i < known; ++i) all.push_back(joined(all[i], {node}));
  }
  return all;
}

std::set<Nodes> minimal_sets_by_trial(const Graph& graph, CausalQuery query, const Nodes& observed) {
  std::set<Nodes> minimal;
  for (const Nodes& set : subsets(observed)) {  // a set comes after all its subsets
    const auto is_within = [&](const Nodes& smaller) { return std::ranges::includes(set, smaller); };
    if (std::ranges::none_of(minimal, is_within) && !adjustment_flaw(graph, query, set)) minimal.insert(set);
  }
  return minimal;
}

}  // namespace

TEST_CASE("a flawed adjustment is named with its path") {
  const Example example("x -> {t y}; t -> m -> y -> after; m -> echo; t -> side; t -> both <- y");
  CHECK(example.adjusting({"x"}) == "valid");
  CHECK(example.adjusting({"x", "side"}) == "valid");
  CHECK(example.adjusting({}) == "confounded: t <- x -> y");
  CHECK(example.adjusting({"x", "m"}) == "mediator: t -> m -> y");
  CHECK(example.adjusting({"x", "both"}) == "collider: t -> both <- y");
  CHECK(example.adjusting({"x", "after"}) == "consequence: t -> m -> y -> after");
  CHECK(example.adjusting({"x", "echo"}) == "consequence: t -> m -> echo");
}

TEST_CASE("a collider from before the treatment is opened by its consequence too") {
  const Example example("t <-> c <-> y; c -> d; t -> y");
  CHECK(example.adjusting({}) == "valid");
  CHECK(example.adjusting({"d"}) == "collider: t <-> c <-> y");
}

TEST_CASE("selection on a collider is a flaw that only some adjustments mend") {
  const Example hopeless("t -> kept <- y; kept [selected]");
  CHECK(hopeless.adjusting({}) == "collider: t -> kept <- y");
  CHECK(minimal_adjustment_sets(hopeless.graph, hopeless.query, 5).empty());

  const Example mendable("t -> kept <- x -> y <- t; kept [selected]");
  CHECK(minimal_adjustment_sets(mendable.graph, mendable.query, 5) ==
        std::vector<Nodes>{mendable.graph.nodes({"x"})});
}

TEST_CASE("an instrument must move the treatment and reach the outcome no other way") {
  CHECK(Example("z -> t -> y; t <-> y").instrument() == "valid");
  CHECK(Example("z -> t -> y; z -> y").instrument() == "leak: z -> y");
  CHECK(Example("z -> t -> y; z <- x -> y").instrument() == "leak: z <- x -> y");
  CHECK(Example("z -> t -> y; z <- x -> y").instrument({"x"}) == "valid");
  CHECK(Example("z; t -> y").instrument() == "irrelevant: z");
  CHECK(Example("z <- t -> y").instrument() == "consequence: t -> z");
  CHECK(Example("z -> t -> {y s}; t <-> y; s [selected]").instrument() == "collider: z -> t <-> y");
}

TEST_CASE("each proxy may touch its own side only") {
  const std::string base = "u [latent]; u -> {t y z w}; z -> t -> y <- w; ";
  CHECK(Example(base).proxies() == "valid");
  CHECK(Example(base + "z -> y").proxies() == "confounded: t <- z -> y");
  CHECK(Example(base + "z -> w").proxies() == "leak: z -> w -> y");
  CHECK(Example(base + "t -> w").proxies() == "mediator: t -> w -> y");
  CHECK(Example(base + "t <-> y").proxies() == "confounded: t <-> y");
}

TEST_CASE("the searches find exactly what trying every subset finds") {
  std::mt19937 random(1);
  for (int round = 0; round < 400; ++round) {
    Graph graph = random_graph(9, 30, random);
    const CausalQuery query{3 + random() % 4, 7 + random() % 2};
    Nodes observed;
    for (Node node = 0; node < graph.size(); ++node) {
      if (node == query.treatment || node == query.outcome) continue;
      const auto part = random() % 12;
      part < 2 ? graph.hide(node) : part == 2 ? graph.select(node) : observed.push_back(node);
    }
    const auto sets = minimal_adjustment_sets(graph, query, 1000);
    CHECK(std::multiset(sets.begin(), sets.end()).size() == std::set(sets.begin(), sets.end()).size());
    CHECK(std::set(sets.begin(), sets.end()) == minimal_sets_by_trial(graph, query, observed));

    const auto instruments = find_instruments(graph, query);
    for (const auto& [node, given] : instruments) CHECK_FALSE(instrument_flaw(graph, query, {node}, given));
    for (const Node node : observed) {
      if (instrument_flaw(graph, query, {node}, {})) continue;
      CHECK(std::ranges::count(instruments, node, &GraphInstrument::node) == 1);
    }
  }
}

TEST_CASE("a graph with 2^100 minimal sets gives the first few, nearest the outcome first") {
  std::string text = "t -> y\n";
  for (int i = 0; i < 100; ++i) text += fmt::format("t <- a{0} -> b{0} -> y\n", i);
  const Example example(text);
  const auto sets = minimal_adjustment_sets(example.graph, example.query, 20);
  REQUIRE(sets.size() == 20);
  for (const Nodes& set : sets) CHECK_FALSE(adjustment_flaw(example.graph, example.query, set));
  for (const Node node : sets.front()) CHECK(example.graph.name(node).starts_with('b'));
}

TEST_CASE("every answer agrees with networkx and dagitty") {
  const auto path = testing::shared_path("tables/dags.json");
  if (!path) return;
  const auto reference = nlohmann::json::parse(read_file(*path));
  for (const auto& known : reference["graphs"]) {
    Graph graph;
    for (const std::string name : known["nodes"]) graph.add(name);
    for (const auto& edge : known["edges"]) graph.connect(graph.add(edge[0]), graph.add(edge[1]));
    for (const Node node : graph.nodes(known["unobserved"])) graph.hide(node);
    const CausalQuery query{graph.add(known["treatment"]), graph.add(known["outcome"])};

    for (const auto& test : known["d_separation"]) {
      const auto open =
          open_path(graph, graph.nodes(test["x"]), graph.nodes(test["y"]), graph.nodes(test["given"]));
      CHECK(!open == test["separated"].get<bool>());
    }
    for (const auto& test : known["candidate_sets"]) {
      CHECK(meets_backdoor(graph, query, graph.nodes(test["set"])) == test["backdoor"].get<bool>());
      CHECK(!adjustment_flaw(graph, query, graph.nodes(test["set"])) == test["adjustment"].get<bool>());
    }
    std::multiset<std::set<std::string>> found;
    for (const Nodes& set : minimal_adjustment_sets(graph, query, 1000)) {
      const Names names = graph.names(set);
      found.emplace(names.begin(), names.end());
    }
    const auto expected = known["minimal_backdoor_sets"].get<std::vector<std::set<std::string>>>();
    CHECK(found == std::multiset(expected.begin(), expected.end()));
  }
}

}  // namespace elsewise
