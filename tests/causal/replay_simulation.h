// Agents whose true effect is known exactly, for the tests and the benchmark of replay statistics.
#pragma once

#include <cmath>
#include <random>
#include <vector>

#include "harness/causal/replays/gate.h"
#include "harness/causal/replays/paired.h"
#include "harness/causal/replays/paired_interval.h"

namespace elsewise::simulation {

/// The standard library's distributions differ between platforms; its engines do not.
inline double uniform(std::mt19937_64& random) { return static_cast<double>(random() >> 11U) * 0x1p-53; }

/// The chance of each kind of pair; the rest never pass.
struct Mix {
  double always = 0;
  double helped = 0;
  double harmed = 0;

  [[nodiscard]] double effect() const { return helped - harmed; }

  Pair draw(std::mt19937_64& random, int cluster = 0) const {
    const double u = uniform(random);
    const bool treated = u < always + helped;
    const bool control = u < always || (!treated && u < always + helped + harmed);
    return {{treated}, {control}, cluster};
  }
};

/// The least coverage of the 95% fixed-size interval over a grid of mixes, summed over every possible table.
inline double least_coverage(int pairs, int grid) {
  std::vector<std::pair<Discordance, Interval>> tables;
  for (int helped = 0; helped <= pairs; ++helped) {
    for (int harmed = 0; helped + harmed <= pairs; ++harmed) {
      tables.emplace_back(Discordance{helped, harmed, pairs}, paired_interval({helped, harmed, pairs}, 0.95));
    }
  }
  const auto term = [&](int count, int steps) {
    return std::pow(1.0 * steps / grid, count) / std::tgamma(count + 1);
  };
  double least = 1;
  for (int i = 0; i <= grid; ++i) {
    for (int j = 0; j <= i && i + j <= grid; ++j) {
      double coverage = 0;
      for (const auto& [seen, interval] : tables) {
        if (!interval.contains(1.0 * (i - j) / grid)) continue;
        coverage += term(seen.helped, i) * term(seen.harmed, j) *
                    term(pairs - seen.helped - seen.harmed, grid - i - j);
      }
      least = std::min(least, coverage * std::tgamma(pairs + 1));
    }
  }
  return least;
}

/// Feeds a gate trials that pass at `rate` until it decides or the default budget is spent.
inline Gate run_gate(Gate gate, double rate, std::mt19937_64& random) {
  while (gate.verdict() == GateVerdict::undecided && gate.used() < default_gate_trials) {
    gate.add(TrialResult{uniform(random) < rate});
  }
  return gate;
}

}  // namespace elsewise::simulation
