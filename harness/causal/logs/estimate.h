// The whole analysis of a log: the effect, and all that a careful reader would ask about it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/causal/logs/diagnostics.h"
#include "harness/causal/logs/e_value.h"
#include "harness/causal/logs/effect.h"
#include "harness/causal/logs/response_types.h"
#include "harness/causal/logs/sensitivity.h"
#include "harness/causal/logs/strata.h"
#include "harness/causal/receipt.h"

namespace elsewise {

struct Segment {
  std::string label;
  std::size_t rows = 0;
  std::optional<Effect> effect;  // absent where an arm has too few rows
  Interval simultaneous;         // all segments' intervals hold together at the level
};

struct StratumRow {
  std::string label;
  Stratum stratum;
  double share = 0;  // of the population
};

struct Missing {
  std::array<std::size_t, 2> outcomes{};
  std::size_t treatments = 0;
  Interval range;     // that a missing outcome is taken to lie in
  Interval bounds;    // on the effect with those rows in it, whatever they hold
  Interval interval;  // likewise, with sampling error

  [[nodiscard]] std::size_t rows() const { return outcomes[0] + outcomes[1] + treatments; }
};

struct LogEstimate {
  Fit fit;
  std::array<std::string, 2> arm_labels;
  std::size_t in_other_arms = 0;  // rows with a third value of the treatment

  Effect effect;
  Effect naive;  // on every row with an arm and an outcome
  std::vector<StratumRow> strata;
  std::vector<Segment> segments;
  Overlap overlap;
  std::vector<Balance> balance;
  Missing missing;
  Sensitivity sensitivity;
  std::optional<PairSensitivity> pairs;
  std::optional<EValue> e_value;
  std::optional<ResponseBounds> responses;
  std::vector<std::string> doubts;  // each a sentence; any leaves the effect unresolved
  Receipt receipt;

  /// Whether adjusting turned the sign.
  [[nodiscard]] bool reverses() const;
};

/// Bad input unless they are numbers.
Values outcomes_of(const Table& table, const std::string& factor);

/// Throws a refusal where the table cannot answer the question.
LogEstimate estimate_from_log(const Table& table, const Question& question);

}  // namespace elsewise
