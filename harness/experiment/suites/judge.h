#pragma once

#include <optional>
#include <string>

#include "harness/experiment/effect.h"
#include "harness/experiment/suites/scenario.h"

namespace elsewise {

/// Trials in which a check that must always hold is tried. Not one break in 30 puts it above 90%.
inline constexpr int trials_for_always = 30;

/// True for an expectation that chance alone could fail, and that so shares the suite's allowance for that.
bool is_statistical(const Expectation& expectation);

/// Follows one expectation through a scenario's trials, which it is given in seed order.
class Judge {
 public:
  /// `baseline` is needed for NoWorseThan.
  Judge(Expectation expectation, SuiteRisk risk, int max_trials, std::optional<Baseline> baseline);

  /// `control` is needed for EffectBound.
  void add(Store& store, const Trial& trial, const Trial* control);
  /// Decides IdenticalReplay.
  void add_replay(const std::optional<Divergence>& difference);

  [[nodiscard]] const Expectation& expectation() const { return expectation_; }
  [[nodiscard]] GateVerdict verdict() const;
  /// {expect, verdict, found}, with counts, an interval and a failing trial where it has them.
  [[nodiscard]] Json json() const;

 private:
  [[nodiscard]] std::string wanted() const;
  [[nodiscard]] std::string found() const;
  [[nodiscard]] std::string advice() const;
  [[nodiscard]] int counted_trials() const { return passed_ + failed_; }

  Expectation expectation_;
  int max_trials_;
  std::optional<Baseline> baseline_;
  std::optional<Gate> gate_;  // absent where one failure decides

  int passed_ = 0;
  int failed_ = 0;
  int broken_ = 0;
  int control_passed_ = 0;
  std::string failing_run_;  // the first trial that failed
  std::string why_;          // and what it did
};

}  // namespace elsewise
