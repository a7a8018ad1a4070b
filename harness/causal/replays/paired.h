// What paired trials say about an intervention. docs/methods.md gives the methods and their coverage.
//
// Point figures come from the trials that finished. Intervals take each broken trial at its worst, so a
// provider that breaks only on the hard cases cannot flatter an arm.
#pragma once

#include <optional>
#include <span>

#include "harness/causal/interval.h"
#include "harness/causal/replays/bounded_mean.h"
#include "harness/causal/replays/pair.h"

namespace elsewise {

struct Arm {
  int passed = 0;
  int failed = 0;
  int broken = 0;
  std::optional<double> rate;  // absent where every trial broke
  Interval interval{0, 1};
};

/// Pairs in which neither trial broke. Helped: only the treated one passed. Harmed: only the control did.
struct PairTable {
  int always = 0;
  int helped = 0;
  int harmed = 0;
  int never = 0;

  [[nodiscard]] int total() const { return always + helped + harmed + never; }
};

struct Causation {
  double estimate = 0;  // under the coupling that the trials had
  Interval bounds;      // what the two pass rates allow under any coupling
};

/// `not_coupled`: no more alike than independent trials, as far as these pairs show. `unknown`: an arm never
/// varied.
enum class Coupled { coupled, not_coupled, unknown };

struct Coupling {
  Coupled verdict = Coupled::unknown;
  double agreement = 0;         // the share of pairs whose arms ended alike
  double chance_agreement = 0;  // what independent trials with the same rates would show
};

struct ScoreEffect {
  double treated = 0;  // mean scores
  double control = 0;
  double estimate = 0;
  std::optional<Interval> interval;  // absent where the scores show no scale: all alike, outside [0, 1]
  Interval range;                    // the interval assumes that no score lies outside this
  int pairs = 0;                     // with both scores
};

struct PairedEffect {
  int pairs = 0;
  int clusters = 0;
  Arm treated;
  Arm control;
  std::optional<double> estimate;  // treated minus control pass rate; absent where no pair is whole
  /// With several runs, for the population that they were drawn from. More runs narrow it; more pairs hardly.
  Interval interval{-1, 1};
  /// For the average over just these runs, given equally many pairs of each. With one run, `interval`.
  Interval interval_these_runs{-1, 1};
  PairTable table;
  std::optional<Causation> necessity;    // of treated passes, the share whose control fails
  std::optional<Causation> sufficiency;  // of control failures, the share whose treated trial passes
  Coupling coupling;
  std::optional<ScoreEffect> score;
};

struct PairedOptions {
  double level = 0.95;
  bool sequential = false;  // whether the number of pairs depended on their results
};

PairedEffect summarize_pairs(std::span<const Pair> pairs, const PairedOptions& options = {});

enum class Stop { not_yet, sign_known, precise };

struct StoppingRule {
  double level = 0.95;
  double precision = 0.1;  // half the width of an interval that is narrow enough
  bool on_sign = true;
};

/// Decides when an experiment has its answer. Add pairs in seed order, never in the order that they finish,
/// and with several runs ask only after a whole round of one pair each.
class EffectSequence {
 public:
  explicit EffectSequence(StoppingRule rule = {}) : rule_(rule) {}

  void add(const Pair& pair) { differences_.add(pair.possible()); }
  [[nodiscard]] Interval interval() const { return differences_.sequential_interval(rule_.level); }
  [[nodiscard]] Stop stop() const;

 private:
  StoppingRule rule_;
  BoundedSample differences_{{-1, 1}};
};

}  // namespace elsewise
