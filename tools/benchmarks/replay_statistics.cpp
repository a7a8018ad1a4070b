// Coverage and error rates of the replay statistics, on simulated agents whose truth is known.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "tests/causal/replay_simulation.h"

namespace elsewise::simulation {
namespace {

constexpr int experiments = 1000;
constexpr std::array<Mix, 9> mixes{{{0.5, 0, 0},
                                    {0.25, 0.25, 0.25},
                                    {0.96, 0.02, 0.02},
                                    {0, 0.02, 0.01},
                                    {0.94, 0.05, 0},
                                    {0.3, 0.3, 0.1},
                                    {0.1, 0.05, 0.55},
                                    {0.02, 0.95, 0.01},
                                    {0, 1, 0}}};

/// The mean of `experiment(random)` over seeded repeats.
template <typename Experiment>
double mean_of(Experiment experiment, int repeats = experiments) {
  double sum = 0;
  for (int seed = 0; seed < repeats; ++seed) {
    std::mt19937_64 random(seed);
    sum += experiment(random);
  }
  return sum / repeats;
}

template <typename Draw>
std::vector<Pair> drawn(int count, Draw draw) {
  std::vector<Pair> pairs(count);
  std::ranges::generate(pairs, draw);
  return pairs;
}

/// Stops by the default rule. Pairs start 32 at a time, and the quick ones are those whose treated trial
/// fails.
bool covers_after_stopping(const Mix& mix, bool in_finishing_order, std::mt19937_64& random) {
  EffectSequence sequence;
  while (true) {
    std::multimap<bool, Pair> by_slowness;
    for (const Pair& pair : drawn(32, [&] { return mix.draw(random); })) {
      by_slowness.emplace(in_finishing_order && pair.treated.passed == true, pair);
    }
    for (const auto& [is_slow, pair] : by_slowness) {
      sequence.add(pair);
      if (sequence.stop() != Stop::not_yet) return sequence.interval().contains(mix.effect());
    }
  }
}

void coverage() {
  fmt::print("Least coverage of the 95% interval, by enumeration\n");
  for (const int pairs : {5, 10, 20, 30, 50})
    fmt::print("  {:3} pairs {:.4f}\n", pairs, least_coverage(pairs, 100));
  fmt::print(
      "\nCoverage in {} experiments\n  always helped harmed  10 pairs  40 pairs  stopped  (read as they "
      "finish)\n",
      experiments);
  for (const Mix& mix : mixes) {
    const auto fixed = [&](int count) {
      return mean_of([&](auto& random) {
        return summarize_pairs(drawn(count, [&] { return mix.draw(random); }))
            .interval.contains(mix.effect());
      });
    };
    const auto stopped = [&](bool in_finishing_order) {
      return mean_of([&](auto& random) { return covers_after_stopping(mix, in_finishing_order, random); });
    };
    fmt::print("  {:6} {:6} {:6} {:9.3f} {:9.3f} {:8.3f}  ({:.3f})\n", mix.always, mix.helped, mix.harmed,
               fixed(10), fixed(40), stopped(false), stopped(true));
  }
}

void clusters_and_scores() {
  fmt::print("\nCoverage over runs, where the change repairs one run in five and does nothing to the rest\n");
  for (const int runs : {2, 3, 5, 20}) {
    fmt::print("  {:3} runs {:.3f}\n", runs, mean_of([&](auto& random) {
                 std::vector<Pair> pairs;
                 for (int run = 0; run < runs; ++run)
                   pairs.insert(pairs.end(), 5, {{uniform(random) < 0.2}, {false}, run});
                 return summarize_pairs(pairs, {.sequential = true}).interval.contains(0.2);
               }));
  }
  fmt::print("\nCoverage of a score difference that is 0.1 but for one pair in ten, where it is -0.8\n");
  for (const int count : {2, 5, 20, 100}) {
    fmt::print("  {:3} pairs {:.3f}\n", count, mean_of([&](auto& random) {
                 const auto pairs =
                     drawn(count, [&] { return Pair{{true, uniform(random) < 0.1 ? 0 : 0.9}, {true, 0.8}}; });
                 return summarize_pairs(pairs)
                     .score.value_or(ScoreEffect{})
                     .interval.value_or(Interval{})
                     .contains(0.01);
               }));
  }
}

/// A lookup fails one time in ten and the treated arm tries it twice. Later luck then decides half of all
/// runs.
Pair retry_pair(bool paired, std::mt19937_64& random) {
  const auto luck = [&] {
    return std::array{uniform(random) < 0.9, uniform(random) < 0.9, uniform(random) < 0.5};
  };
  const auto control = luck();
  const auto treated = paired ? control : luck();
  return {{(treated[0] || treated[1]) && treated[2]}, {control[0] && control[2]}};
}

void pairing() {
  fmt::print(
      "\nPairs until the interval is 0.2 wide, where the change adds a retry and later noise dominates\n");
  const auto needed = [](bool paired) {
    return mean_of(
        [&](auto& random) {
          EffectSequence sequence({.on_sign = false});
          int pairs = 0;
          for (; sequence.stop() == Stop::not_yet; ++pairs) sequence.add(retry_pair(paired, random));
          return pairs;
        },
        200);
  };
  const double paired = needed(true);
  const double independent = needed(false);
  fmt::print("  paired {:.0f}, independent {:.0f}, ratio {:.2f}\n", paired, independent,
             paired / independent);
}

void gates() {
  constexpr int scenarios = 50;
  fmt::print("\n{} suites of {} scenarios that each ask for 0.8, {} trials at most\n", experiments, scenarios,
             default_gate_trials);
  const Gate fresh = Gate::pass_rate(Side::at_least, 0.8, {.gates = scenarios});
  for (const auto& [first, others] : {std::pair{0.8, 0.8}, {0.95, 0.95}, {0.6, 0.95}, {1, 1}}) {
    double green = 0;
    double trials = 0;
    const double red = mean_of([&](auto& random) {
      std::array<int, 3> verdicts{};
      for (int i = 0; i < scenarios; ++i) {
        const Gate gate = run_gate(fresh, i == 0 ? first : others, random);
        ++verdicts.at(static_cast<int>(gate.verdict()));
        trials += gate.used();
      }
      green += verdicts.at(static_cast<int>(GateVerdict::pass)) == scenarios;
      return verdicts.at(static_cast<int>(GateVerdict::fail)) > 0;
    });
    fmt::print(
        "  one at {:4}, the rest at {:4}: any fail {:.3f}, all pass {:.3f}, {:.0f} trials a scenario\n",
        first, others, red, green / experiments, trials / experiments / scenarios);
  }
}

}  // namespace
}  // namespace elsewise::simulation

int main() {
  elsewise::simulation::coverage();
  elsewise::simulation::clusters_and_scores();
  elsewise::simulation::pairing();
  elsewise::simulation::gates();
}
