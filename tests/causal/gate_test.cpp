#include "harness/causal/replays/gate.h"

#include <doctest/doctest.h>

#include "support/error.h"
#include "tests/causal/replay_simulation.h"

namespace elsewise {
namespace {

int count_verdicts(const Gate& gate, double rate, GateVerdict verdict) {
  int count = 0;
  for (int seed = 0; seed < 100; ++seed) {
    std::mt19937_64 random(seed);
    count += static_cast<int>(simulation::run_gate(gate, rate, random).verdict() == verdict);
  }
  return count;
}

}  // namespace

TEST_CASE("a rate gate passes a good agent, fails a bad one, and seldom judges one on the line") {
  const Gate gate = Gate::pass_rate(Side::at_least, 0.8, {.gates = 50});
  CHECK(count_verdicts(gate, 0.95, GateVerdict::pass) >= 99);
  CHECK(count_verdicts(gate, 0.6, GateVerdict::fail) >= 90);
  CHECK(count_verdicts(gate, 0.8, GateVerdict::undecided) >= 95);
  CHECK(count_verdicts(Gate::pass_rate(Side::at_most, 0.2, {}), 0.05, GateVerdict::pass) >= 99);
}

TEST_CASE("a decided gate ignores trials that ran ahead") {
  Gate gate = Gate::pass_rate(Side::at_least, 0.8, {});
  for (int i = 0; i < 200; ++i) gate.add(TrialResult{i < 40});
  CHECK(gate.verdict() == GateVerdict::pass);
  CHECK(gate.used() == gate.fewest_to_pass());
  CHECK(gate.interval().low > 0.8);
}

TEST_CASE("broken trials decide nothing") {
  Gate gate = Gate::pass_rate(Side::at_least, 0.5, {});
  for (int i = 0; i < 100; ++i) gate.add(TrialResult{});
  CHECK(gate.verdict() == GateVerdict::undecided);
}

TEST_CASE("a rate of 1 can be refuted but never shown") {
  Gate gate = Gate::pass_rate(Side::at_least, 1, {});
  CHECK_FALSE(gate.fewest_to_pass());
  gate.add(TrialResult{false});
  CHECK(gate.verdict() == GateVerdict::fail);
}

TEST_CASE("an effect gate follows its side") {
  Gate above = Gate::effect(Side::at_least, 0.3, {});
  Gate below = Gate::effect(Side::at_most, 0.3, {});
  for (int i = 0; i < 30; ++i) {
    above.add(Pair{{true}, {false}});
    below.add(Pair{{true}, {false}});
  }
  CHECK(above.verdict() == GateVerdict::pass);
  CHECK(below.verdict() == GateVerdict::fail);
}

TEST_CASE("a baseline's luck is not held against today's agent") {
  int false_alarms = 0;
  for (int seed = 0; seed < 100; ++seed) {
    std::mt19937_64 random(seed);
    Baseline baseline{.trials = 10};
    for (int i = 0; i < baseline.trials; ++i)
      baseline.passed += static_cast<int>(simulation::uniform(random) < 0.8);
    const Gate gate = simulation::run_gate(Gate::no_worse_than(baseline, {}), 0.8, random);
    false_alarms += static_cast<int>(gate.verdict() == GateVerdict::fail);
  }
  CHECK(false_alarms <= 2);
  CHECK(count_verdicts(Gate::no_worse_than({270, 300}, {}), 0.6, GateVerdict::fail) >= 95);
  CHECK(count_verdicts(Gate::no_worse_than({270, 300}, {}), 0.92, GateVerdict::pass) >= 95);
  CHECK_THROWS_AS(Gate::no_worse_than({5, 0}, {}), Error);
}

}  // namespace elsewise
