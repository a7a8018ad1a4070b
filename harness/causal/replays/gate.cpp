#include "harness/causal/replays/gate.h"

#include <algorithm>

#include "support/error.h"

namespace elsewise {
namespace {

/// Whether, wherever a line is drawn, the two samples give `needed` evidence of lying on opposite sides of
/// it.
bool is_lower(const BoundedSample& today, const BoundedSample& earlier, double needed) {
  constexpr int lines = 200;
  for (int i = 0; i < lines; ++i) {
    // Each factor is taken at its weakest between two lines, so the grid misses nothing.
    const double evidence = today.evidence_below(1.0 * i / lines) * earlier.evidence_above((i + 1.0) / lines);
    if (!(evidence >= needed)) return false;
  }
  return true;
}

}  // namespace

std::string_view name_of(GateVerdict verdict) {
  if (verdict == GateVerdict::undecided) return "undecided";
  return verdict == GateVerdict::pass ? "pass" : "fail";
}

Gate Gate::pass_rate(Side side, double bound, SuiteRisk risk) { return {{0, 1}, side, bound, risk}; }

Gate Gate::effect(Side side, double bound, SuiteRisk risk) { return {{-1, 1}, side, bound, risk}; }

Gate Gate::no_worse_than(Baseline baseline, SuiteRisk risk) {
  if (baseline.trials <= 0 || baseline.passed < 0 || baseline.passed > baseline.trials) {
    throw bad_input("the baseline's counts are impossible", "Store the baseline again.");
  }
  Gate gate = pass_rate(Side::at_least, 1.0 * baseline.passed / baseline.trials - baseline.margin, risk);
  BoundedSample& earlier = gate.baseline_.emplace(gate.range_);
  earlier.add(1, baseline.passed);
  earlier.add(0, baseline.trials - baseline.passed);
  return gate;
}

std::optional<int> Gate::fewest_to_pass() const {
  constexpr int most_trials = 100'000;
  BoundedSample flawless(range_);
  while (flawless.size() < most_trials) {
    flawless.add(side_ == Side::at_least ? range_.high : range_.low);
    if (is_met_by(flawless)) return flawless.size();
  }
  return std::nullopt;
}

void Gate::observe(Interval possible) {
  if (verdict_ != GateVerdict::undecided) return;
  sample_.add(possible);
  if (is_met_by(sample_)) {
    verdict_ = GateVerdict::pass;
  } else if (is_refuted()) {
    verdict_ = GateVerdict::fail;
  }
}

bool Gate::is_met_by(const BoundedSample& sample) const {
  if (side_ == Side::at_least ? bound_ <= range_.low : bound_ >= range_.high) return true;
  const double evidence =
      side_ == Side::at_least ? sample.evidence_above(bound_) : sample.evidence_below(bound_);
  return evidence >= 2 / (1 - risk_.level);
}

bool Gate::is_refuted() const {
  // At least 2, so that a failed gate's two-sided interval is on the wrong side of its bound.
  const double needed = std::max(2, risk_.gates) / (1 - risk_.level);
  if (baseline_) return is_lower(sample_, *baseline_, needed);
  return (side_ == Side::at_least ? sample_.evidence_below(bound_) : sample_.evidence_above(bound_)) >=
         needed;
}

}  // namespace elsewise
