// "What would this other policy have earned?", asked of a log of decisions.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>

#include "harness/causal/models/fitting.h"
#include "harness/causal/table/terms.h"

namespace elsewise {

/// For each action, as the user spells it, the column that holds a number about that action.
using ActionColumns = std::map<std::string, std::string>;

namespace policy {

struct Always {
  std::string action;
};
/// Takes the action that a column names.
struct Choose {
  std::string column;
};
/// Takes each action with the probability in its column.
struct Mixed {
  ActionColumns columns;
};
/// Takes each of the log's actions equally often.
struct Uniform {};
/// A table of the action column, any of the log's columns as keys, and "probability" unless it is always 1.
struct Lookup {
  Table table;
};
/// The best policy that half of the log suggests.
struct Learned {
  static constexpr const char* column = "(learned action)";  // added to the other half
};

}  // namespace policy

using TargetPolicy = std::variant<policy::Always, policy::Choose, policy::Mixed, policy::Uniform,
                                  policy::Lookup, policy::Learned>;

struct PolicyQuestion {
  std::string action;
  std::string reward;
  TargetPolicy target;
  Terms context;  // what the logging policy saw; models are fitted on it

  // With neither of these two, the logging policy is fitted.
  std::string taken_probability;
  ActionColumns logging;
  ActionColumns reward_model;  // fitted if empty; in episodes it predicts the return from that step on

  std::string cluster;
  std::string episode;  // with none, each row is an episode of one step
  std::string step;     // with none, an episode's rows are in order
  double discount = 1;
  std::optional<double> cap;
  double level = 0.95;
  Fitting fitting;

  [[nodiscard]] bool is_logging_fitted() const { return taken_probability.empty() && logging.empty(); }
};

}  // namespace elsewise
