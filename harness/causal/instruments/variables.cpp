#include "harness/causal/instruments/variables.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/causal/models/cross_fit.h"
#include "harness/causal/models/regression.h"
#include "support/error.h"

namespace elsewise {

Variables variables_of(const Table& table, const Terms& terms) {
  for (const std::string& name : columns_in(table, terms)) complete_column(table, name);
  const Rows rows = all_rows(table.size());
  Variables variables;
  for (const std::string& term : terms) {
    const Design design(table, {term});
    const std::size_t known = variables.size();
    for (std::size_t feature = 1; feature < design.width(); ++feature) {
      Values values(table.size());
      design.fill(feature, rows, values);
      if (!has_at_most(values, 1)) variables.push_back(std::move(values));
    }
    if (variables.size() == known) throw refusal(fmt::format("'{}' is the same in every row", term));
  }
  return variables;
}

Partialling::Partialling(const Table& table, const Terms& covariates, const Groups& clusters,
                         const Fitting& fitting)
    : table_(table), covariates_(covariates), clusters_(clusters), fitting_(fitting) {}

Values Partialling::prediction(const Values& variable) const {
  if (!is_linear()) return CrossFit{table_, clusters_, {}, fitting_}.predict(covariates_, variable);
  const Design design(table_, covariates_);
  const Rows rows = all_rows(table_.size());
  return Regression(design, variable, rows).predict(design, rows);
}

Values Partialling::residual(const Values& variable) const {
  Values residuals = prediction(variable);
  std::ranges::transform(variable, residuals, residuals.begin(), std::minus());
  return residuals;
}

Variables Partialling::residuals(const Variables& variables, std::string_view what) const {
  const auto range = [](const Values& values) { return std::ranges::max(values) - std::ranges::min(values); };
  Variables residuals;
  for (const Values& variable : variables) {
    residuals.push_back(residual(variable));
    if (range(residuals.back()) > (is_linear() ? 1e-7 : 0.05) * range(variable)) continue;
    throw refusal(fmt::format("the covariates determine {}, which leaves nothing to compare", what),
                  "Adjust for less.");
  }
  return residuals;
}

std::size_t Partialling::absorbed() const { return is_linear() ? Design(table_, covariates_).width() : 1; }

}  // namespace elsewise
