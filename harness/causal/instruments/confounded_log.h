// What instruments and proxies share: a log in which something unlogged drives both treatment and outcome,
// the comparisons that ignore it, and the handling of missing outcomes.
#pragma once

#include <functional>
#include <optional>

#include "harness/causal/logs/effect.h"
#include "harness/causal/logs/wording.h"
#include "harness/causal/receipt.h"

namespace elsewise {

/// The name under which the log's table holds the treatment, as an arm or an amount.
constexpr const char* dose_column = "(treatment)";

struct HiddenEffect {
  double estimate = 0;
  double se = 0;
  Interval interval;
  Values pull;  // for each row, positive where a higher outcome raises the estimate
};

struct ConfoundedLog {
  /// `helpers` are the instruments or proxies.
  ConfoundedLog(const Table& log, const Question& asked, const Terms& helpers);

  /// The interval that holds whatever the missing outcomes are, within the range of the others.
  [[nodiscard]] std::optional<Interval> bound_missing(
      const std::function<HiddenEffect(const Table&)>& fit) const;

  [[nodiscard]] std::size_t missing() const { return all.size() - table.size(); }
  [[nodiscard]] bool is_binary() const {
    return !arms.empty() && elsewise::is_binary(table.column(outcome_column).values);
  }

  Question question;
  Table all;
  Table table;       // the rows with an outcome
  std::string arms;  // "1 against 0", or empty for an amount
  double naive = 0;
  std::optional<Effect> adjusted;  // for the covariates alone
};

/// An effect that allows for hidden confounding, or the reason why there is none.
struct HiddenAnswer {
  std::string estimand;
  std::string method;
  std::optional<HiddenEffect> effect;
  std::optional<Interval> with_missing;
  std::string refusal;
  std::string remedy;
};

/// With the lines that do not depend on the method.
Receipt hidden_receipt(const ConfoundedLog& log, const HiddenAnswer& answer);
Json hidden_json(const ConfoundedLog& log, const HiddenAnswer& answer);
std::string hidden_text(const ConfoundedLog& log, const HiddenAnswer& answer);

/// ", given a, b", and what the graph said of it.
std::string given_text(const ConfoundedLog& log);

}  // namespace elsewise
