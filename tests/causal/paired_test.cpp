#include "harness/causal/replays/paired.h"

#include <doctest/doctest.h>

#include "tests/causal/replay_simulation.h"

namespace elsewise {
namespace {

using doctest::Approx;

std::vector<Pair> pairs_of(PairTable table, int cluster = 0) {
  std::vector<Pair> pairs;
  pairs.insert(pairs.end(), table.always, {{true}, {true}, cluster});
  pairs.insert(pairs.end(), table.helped, {{true}, {false}, cluster});
  pairs.insert(pairs.end(), table.harmed, {{false}, {true}, cluster});
  pairs.insert(pairs.end(), table.never, {{false}, {false}, cluster});
  return pairs;
}

std::vector<Pair> joined(std::vector<Pair> a, const std::vector<Pair>& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

}  // namespace

TEST_CASE("paired trials give the table, the rates and the bounds on causation") {
  const PairedEffect effect = summarize_pairs(pairs_of({58, 20, 10, 12}));
  CHECK(effect.treated.rate == Approx(0.78));
  CHECK(effect.control.rate == Approx(0.68));
  CHECK(effect.estimate == Approx(0.10));
  CHECK(effect.table.harmed == 10);
  const Causation necessity = effect.necessity.value_or(Causation{});
  CHECK(necessity.estimate == Approx(20.0 / 78));
  CHECK(necessity.bounds.low == Approx(10.0 / 78));
  CHECK(necessity.bounds.high == Approx(32.0 / 78));
  CHECK(effect.sufficiency.value_or(Causation{}).bounds.high == Approx(1));
}

TEST_CASE("the fixed-size interval covers at every mix, by enumeration") {
  for (const int pairs : {1, 2, 4, 8, 12}) CHECK(simulation::least_coverage(pairs, 50) >= 0.948);
}

TEST_CASE("an arm's interval is Clopper-Pearson") {
  const Interval interval = summarize_pairs(pairs_of({.always = 7, .never = 13})).treated.interval;
  CHECK(interval.low == Approx(0.15391).epsilon(1e-4));
  CHECK(interval.high == Approx(0.59219).epsilon(1e-4));
}

TEST_CASE("no pairs, or only broken ones, rule nothing out") {
  for (const auto& pairs : {std::vector<Pair>{}, std::vector<Pair>(30)}) {
    for (const bool sequential : {false, true}) {
      const PairedEffect effect = summarize_pairs(pairs, {.sequential = sequential});
      CHECK_FALSE(effect.estimate);
      CHECK(effect.interval.width() == 2);
    }
  }
}

TEST_CASE("broken trials widen the interval to whatever they might have been") {
  const auto whole = pairs_of({.always = 20});
  const PairedEffect effect = summarize_pairs(joined(whole, std::vector<Pair>(10, {{}, {true}})));
  CHECK(effect.treated.broken == 10);
  CHECK(effect.treated.rate == 1);
  CHECK(effect.interval.low == summarize_pairs(pairs_of({.always = 20, .harmed = 10})).interval.low);
  CHECK(effect.interval.high == summarize_pairs(pairs_of({.always = 30})).interval.high);
}

TEST_CASE("coupling is measured within runs") {
  CHECK(summarize_pairs(pairs_of({10, 1, 1, 10})).coupling.verdict == Coupled::coupled);
  CHECK(summarize_pairs(pairs_of({6, 6, 6, 6})).coupling.verdict == Coupled::not_coupled);
  CHECK(summarize_pairs(pairs_of({.always = 5, .helped = 9})).coupling.verdict == Coupled::unknown);
  const auto easy_and_hard = joined(pairs_of({81, 9, 9, 1}, 0), pairs_of({1, 9, 9, 81}, 1));
  CHECK(summarize_pairs(easy_and_hard).coupling.verdict == Coupled::not_coupled);
}

TEST_CASE("two runs that agree say little about other runs, and twenty say much") {
  std::vector<Pair> pairs = joined(pairs_of({.helped = 30}, 0), pairs_of({.helped = 30}, 1));
  CHECK(summarize_pairs(pairs).interval.contains(0));
  CHECK(summarize_pairs(pairs).interval_these_runs.low > 0.8);
  for (int run = 2; run < 20; ++run) pairs = joined(pairs, pairs_of({.helped = 30}, run));
  CHECK(summarize_pairs(pairs).interval.low > 0.6);
}

TEST_CASE("a constant score difference is not a certain one") {
  const auto score = [](int pairs, double treated, double control) {
    const std::vector<Pair> all(pairs, {{true, treated}, {true, control}});
    return summarize_pairs(all).score.value_or(ScoreEffect{});
  };
  CHECK(score(40, 0.9, 0.4).estimate == Approx(0.5));
  const Interval many = score(40, 0.9, 0.4).interval.value_or(Interval{});
  CHECK(many.low > 0.3);
  CHECK(many.width() > 0.1);
  CHECK(score(2, 0.9, 0.4).interval.value_or(Interval{1, 1}).contains(0));
  CHECK_FALSE(score(40, 7, 7).interval);
}

TEST_CASE("a sequence stops on a known sign or on precision") {
  const auto stop_of = [](const Pair& pair) {
    EffectSequence sequence;
    while (sequence.stop() == Stop::not_yet) sequence.add(pair);
    return sequence.stop();
  };
  CHECK(stop_of({{true}, {false}}) == Stop::sign_known);
  CHECK(stop_of({{true}, {true}}) == Stop::precise);
}

TEST_CASE("a sequence rarely loses the truth at any look") {
  const simulation::Mix mix{.always = 0.3, .helped = 0.25, .harmed = 0.15};
  int lost = 0;
  for (int seed = 0; seed < 300; ++seed) {
    std::mt19937_64 random(seed);
    BoundedSample sample({-1, 1});
    bool missed = false;
    while (sample.size() < 150 && !missed) {
      sample.add(mix.draw(random).possible());
      missed = std::max(sample.evidence_above(mix.effect()), sample.evidence_below(mix.effect())) >= 40;
    }
    CHECK(missed != sample.sequential_interval(0.95).contains(mix.effect()));
    lost += static_cast<int>(missed);
  }
  CHECK(lost <= 15);
}

}  // namespace elsewise
