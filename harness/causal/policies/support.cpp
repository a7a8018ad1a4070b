#include "harness/causal/policies/support.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "harness/causal/policies/action_models.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr double least_effective_size = 5;
constexpr const char* way_out =
    "Have the policy do as the log did there, leave those rows out with --where, or log some exploration.";

/// "where risk is high", or else the first of the rows.
std::string place_of(const DecisionLog& log, const Terms& context, const Rows& rows) {
  if (const auto strata = few_strata(log.table, context); strata && !context.empty()) {
    return fmt::format("where {} is {}", fmt::join(context, "/"),
                       group_labels(log.table, context, *strata)[strata->of_row[rows.front()]]);
  }
  return fmt::format("in situations like row {}", log.table.origin(rows.front()));
}

}  // namespace

void check_support(const DecisionLog& log, const Terms& context, const ByAction& target,
                   const ByAction& logging, double least) {
  // A model calls a few rows nearly impossible by chance, so it is believed only about a real share of them.
  const double tolerated = least > 0 ? 0.01 * log.size() : 0;
  double unsupported = 0;
  for (Row action = 0; action < target.size(); ++action) {
    const Rows rows = rows_where(
        log.size(), [&](Row row) { return target[action][row] > 0 && logging[action][row] <= least; });
    for (const Row row : rows) unsupported += target[action][row];
    if (unsupported <= tolerated) continue;
    throw refusal(
        fmt::format("the policy takes the action '{}' {}, and the log {} tried it there ({} in all)",
                    log.actions[action], place_of(log, context, rows), least > 0 ? "hardly ever" : "never",
                    counted(rows.size(), "row")),
        way_out);
  }
}

void check_certain_rows(const DecisionLog& log, const Values& target, const Values& logging) {
  const Rows rows = rows_where(log.size(), [&](Row row) { return logging[row] == 1 && target[row] < 1; });
  if (rows.empty()) return;
  throw refusal(
      fmt::format("in {}, such as row {}, the log was certain to take '{}', so it never tried what the "
                  "policy does there",
                  counted(rows.size(), "row"), log.table.origin(rows.front()),
                  log.actions[log.taken[rows.front()]]),
      way_out);
}

WeightedEstimate check_ratios(const DecisionLog& log, const Values& ratios) {
  const double heaviest = std::ranges::max(ratios) / log.size();
  const WeightedEstimate mean =
      weighted_estimate(ratios, clusters_of(log.table, log.cluster_column), {.up = heaviest}, 0.999);
  if (mean.interval.high >= 1 - 1e-9) return mean;
  throw refusal(
      fmt::format("the weights average {:.2f} where they should average 1: about {:.0f}% of what the "
                  "policy does, the log never tried, or its probabilities are wrong",
                  mean.estimate, 100 * (1 - mean.estimate)),
      way_out);
}

void check_effective_size(const WeightSummary& weights) {
  if (weights.effective_size >= least_effective_size) return;
  throw refusal(
      fmt::format("the log so seldom acts as the policy would that it is worth {:.1f} observations of it",
                  weights.effective_size),
      "Value a policy that is closer to the logged one, or log more.");
}

}  // namespace elsewise
