// A statistical expectation of a regression suite, decided as early as it validly can be.
//
// Both verdicts need evidence, and they carry different risks. One false `fail` turns a whole suite red, so
// the suite's gates share one allowance for it. A suite is green only if each gate passes, so a false `pass`
// does not grow with their number and needs no sharing.
#pragma once

#include <optional>
#include <string_view>

#include "harness/causal/replays/bounded_mean.h"
#include "harness/causal/replays/pair.h"

namespace elsewise {

/// Trials (or pairs) that a gate may use before it is left undecided. docs/methods.md says why this many.
inline constexpr int default_gate_trials = 300;

enum class GateVerdict { pass, fail, undecided };
enum class Side { at_least, at_most };

std::string_view name_of(GateVerdict verdict);

struct SuiteRisk {
  int gates = 1;        // in the whole suite, whichever shard or filter is being run
  double level = 0.95;  // the least chance that a sound agent gets no `fail` at all
};

/// An earlier version's trials. The more there are, the smaller the fall that can be detected.
struct Baseline {
  int passed = 0;
  int trials = 0;
  double margin = 0.1;  // how far below the stored rate still passes
};

class Gate {
 public:
  static Gate pass_rate(Side side, double bound, SuiteRisk risk);
  static Gate effect(Side side, double bound, SuiteRisk risk);
  /// Passes once today's rate is shown to be within the margin of the stored one. Fails once it is shown to
  /// be below the earlier version's true rate, allowing for luck in the stored counts.
  static Gate no_worse_than(Baseline baseline, SuiteRisk risk);

  /// Add in seed order: pairs to an `effect` gate and trials to the others. Once a gate is decided it ignores
  /// the rest, so trials that ran ahead change nothing. A broken trial counts against either verdict.
  void add(const TrialResult& trial) { observe(trial.possible()); }
  void add(const Pair& pair) { observe(pair.possible()); }

  [[nodiscard]] GateVerdict verdict() const { return verdict_; }
  [[nodiscard]] int used() const { return sample_.size(); }
  /// For the rate or the effect. It clears the bound exactly when the gate passes.
  [[nodiscard]] Interval interval() const { return sample_.sequential_interval(risk_.level); }
  /// How many flawless trials a pass takes; absent where none would do, as for a rate of at least 1.
  [[nodiscard]] std::optional<int> fewest_to_pass() const;

 private:
  Gate(Interval range, Side side, double bound, SuiteRisk risk)
      : range_(range), side_(side), bound_(bound), risk_(risk), sample_(range) {}

  void observe(Interval possible);
  [[nodiscard]] bool is_met_by(const BoundedSample& sample) const;
  [[nodiscard]] bool is_refuted() const;

  Interval range_;
  Side side_;
  double bound_;
  SuiteRisk risk_;
  BoundedSample sample_;
  std::optional<BoundedSample> baseline_;
  GateVerdict verdict_ = GateVerdict::undecided;
};

}  // namespace elsewise
