#include "harness/causal/logs/diagnostics.h"

#include <algorithm>

#include "harness/causal/logs/inference.h"
#include "harness/causal/models/parallel.h"

namespace elsewise {
namespace {

Balance balance_in(const Design& design, std::size_t feature, const std::array<Rows, 2>& arms,
                   const Values& weights) {
  std::array<double, 2> means{};
  std::array<double, 2> weighted_means{};
  double variance = 0;
  for (const std::size_t arm : both_arms) {
    const Rows& rows = arms[arm];
    Values values(rows.size());
    design.fill(feature, rows, values);
    double count = 0;
    double total = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (is_missing(values[i])) continue;
      ++count;
      total += weights[rows[i]];
      means[arm] += values[i];
      weighted_means[arm] += weights[rows[i]] * values[i];
    }
    means[arm] /= count;
    weighted_means[arm] /= total;
    double squares = 0;
    for (const double value : values)
      squares += is_missing(value) ? 0 : (value - means[arm]) * (value - means[arm]);
    variance += squares / count / 2;
  }
  const double spread = std::sqrt(variance);
  return {design.name(feature), (means[1] - means[0]) / spread,
          (weighted_means[1] - weighted_means[0]) / spread};
}

}  // namespace

Overlap overlap_of(const Fit& fit) {
  const auto [lowest, highest] = std::ranges::minmax(fit.propensities);
  Overlap overlap{.propensities = {lowest, highest}, .weights = empty_interval};
  const Study& study = fit.study;
  for (const std::size_t arm : both_arms) {
    const Rows rows = study.rows_in(arm);
    const bool stabilized = study.question.weighting == Weighting::stabilized;
    const double scale = stabilized ? static_cast<double>(rows.size()) / study.size() : 1;
    overlap.arms[arm].effective_rows = effective_size(take(fit.weights.values, rows));
    for (const Row row : rows) {
      const auto bin = static_cast<std::size_t>(fit.propensities[row] * ArmOverlap::bins);
      ++overlap.arms[arm].histogram[std::min(bin, ArmOverlap::bins - 1)];
      const double weight = fit.weights.values[row] * scale;
      overlap.weights.include(weight);
      overlap.mean_weight += weight / study.size();
    }
  }
  return overlap;
}

std::vector<Balance> balance_of(const Fit& fit) {
  const Study& study = fit.study;
  Terms terms = study.question.covariates;
  std::erase(terms, thin_categories(study.table, study.question));
  if (study.strata && study.strata->size() > Design::max_width / 2) return {};
  const Design design(study.table, terms, Design::For::trees);
  const std::array arms = {study.rows_in(control_arm), study.rows_in(treated_arm)};
  std::vector<Balance> balance(design.width());
  parallel_for(balance.size(), study.question.fitting.threads, [&](std::size_t feature) {
    balance[feature] = balance_in(design, feature, arms, fit.weights.values);
  });
  std::erase_if(balance, [](const Balance& entry) { return !std::isfinite(entry.before + entry.after); });
  std::ranges::stable_sort(balance, std::greater(),
                           [](const Balance& entry) { return std::abs(entry.before); });
  return balance;
}

}  // namespace elsewise
