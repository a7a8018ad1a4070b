#include "harness/causal/logs/overlap.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/causal/interval.h"
#include "harness/causal/models/design.h"
#include "support/text.h"

namespace elsewise {
namespace {

/// The effect on the treated needs a control for each of them, and not the reverse.
std::vector<std::size_t> needed_arms(Estimand estimand) {
  if (estimand == Estimand::att) return {control_arm};
  return {control_arm, treated_arm};
}

/// For each stratum that lacks a needed arm, how many rows of it the arm's overall share would give.
Values absences(const std::vector<Stratum>& strata, Estimand estimand) {
  std::array<double, 2> totals{};
  for (const Stratum& stratum : strata) {
    for (const std::size_t arm : both_arms) totals[arm] += stratum.cells[arm].rows;
  }
  Values expected(strata.size());
  for (const std::size_t arm : needed_arms(estimand)) {
    for (std::size_t i = 0; i < strata.size(); ++i) {
      if (strata[i].cells[arm].rows == 0)
        expected[i] += strata[i].rows() * totals[arm] / (totals[0] + totals[1]);
    }
  }
  return expected;
}

std::optional<Gap> gap_in_strata(const Table& table, const Terms& terms, Estimand estimand,
                                 double tolerated) {
  const Groups groups = group_by(table, terms);
  const auto strata = tally(table, groups);
  const Values expected = absences(strata, estimand);
  const auto lacks = [&](Row stratum) { return expected[stratum] > tolerated; };
  const std::size_t lacking = rows_where(strata.size(), lacks).size();
  if (lacking == 0) return std::nullopt;

  const std::size_t worst = std::ranges::max_element(expected) - expected.begin();
  const std::size_t absent = strata[worst].cells[control_arm].rows == 0 ? control_arm : treated_arm;
  Gap gap{.rows = rows_where(table.size(), [&](Row row) { return lacks(groups.of_row[row]); })};
  gap.description = fmt::format(
      "the stratum {} = {} has {} and no {} row", fmt::join(columns_in(table, terms), "/"),
      group_labels(table, terms, groups)[worst],
      counted(strata[worst].rows(), std::string(arm_names[1 - absent]) + " row"), arm_names[absent]);
  if (lacking > 1)
    gap.description += fmt::format("; {} of the {} strata lack an arm", lacking, strata.size());
  return gap;
}

/// The rows beyond the last that an arm reaches.
struct Tail {
  std::size_t absent;
  double edge;
  bool above;
  Rows rows;
};

/// How many of the arm's rows lie in a stretch just inside the tail, as long as the tail itself.
std::size_t arm_beside(const Tail& tail, const Values& values, const Values& arms) {
  const auto depth = [&](Row row) { return tail.above ? tail.edge - values[row] : values[row] - tail.edge; };
  Rows inside = rows_where(values.size(), [&](Row row) { return depth(row) >= 0; });
  const auto end = inside.begin() + std::min(inside.size(), tail.rows.size());
  std::ranges::nth_element(inside, end, {}, [&](Row row) { return std::pair(depth(row), row); });
  return std::count_if(inside.begin(), end, [&](Row row) { return arms[row] == tail.absent; });
}

/// An arm thins out towards the ends even where overlap is sound. It is ruled out where it stops at a cliff,
/// or stays away for very long, or from much of the log.
bool is_ruled_out(const Tail& tail, const Values& values, const Values& arms, double arm_rows) {
  const double share = static_cast<double>(tail.rows.size()) / values.size();
  const double expected = share * arm_rows;
  if (share < 0.001 || expected < surprising_absence) return false;
  return share >= 0.3 || expected >= 200 || arm_beside(tail, values, arms) >= 15;
}

std::optional<Tail> one_armed_tail(const Values& values, const Values& arms, Estimand estimand) {
  std::array<Interval, 2> reach = {empty_interval, empty_interval};
  std::array<double, 2> sizes{};
  for (Row row = 0; row < values.size(); ++row) {
    const std::size_t arm = arms[row] == 1;
    reach[arm].include(values[row]);
    ++sizes[arm];
  }
  for (const std::size_t arm : needed_arms(estimand)) {
    for (const bool above : {true, false}) {
      const double edge = above ? reach[arm].high : reach[arm].low;
      Rows rows =
          rows_where(values.size(), [&](Row row) { return above ? values[row] > edge : values[row] < edge; });
      Tail tail{arm, edge, above, std::move(rows)};
      if (is_ruled_out(tail, values, arms, sizes[arm])) return tail;
    }
  }
  return std::nullopt;
}

std::optional<Gap> gap_in_numbers(const Table& table, const Column& column, Estimand estimand) {
  if (auto tail = one_armed_tail(column.values, table.column(arm_column).values, estimand)) {
    if (std::isfinite(tail->edge)) {
      return Gap{
          fmt::format("none of the {} rows with {} {} {:g} is in the {} arm", tail->rows.size(), column.name,
                      tail->above ? "above" : "below", tail->edge, arm_names[tail->absent]),
          std::move(tail->rows)};
    }
  }
  if (std::ranges::none_of(column.values, is_missing)) return std::nullopt;
  Column known{"whether " + column.name + " is known", column.values, {"no", "yes"}};
  for (double& value : known.values) value = !is_missing(value);
  return gap_in_strata(table.with(known), {known.name}, estimand, surprising_absence);
}

/// The two features that most set these rows apart, as "high tokens and tier=pro".
std::string portrait(const Study& study, const Rows& rows) {
  const Design design(study.table, study.question.covariates);
  const Rows everyone = all_rows(study.size());
  std::vector<std::pair<double, std::string>> traits;
  Values values(study.size());
  for (std::size_t feature = 1; feature < design.width(); ++feature) {
    design.fill(feature, everyone, values);
    Cell all;
    Cell these;
    for (const double value : values) all.add(value);
    for (const Row row : rows) these.add(values[row]);
    const double distance = std::abs(these.mean - all.mean) / std::sqrt(all.squares / all.rows);
    if (all.squares == 0 || distance < 0.5) continue;
    const bool high = these.mean > all.mean;
    const char* degree = is_binary(values) ? (high ? "" : "not ") : (high ? "high " : "low ");
    traits.emplace_back(-distance, degree + design.name(feature));
  }
  std::ranges::sort(traits);
  if (traits.empty()) return "no covariate being high or low";
  return traits[0].second + (traits.size() > 1 ? " and " + traits[1].second : "");
}

}  // namespace

double most_surprising_absence(const std::vector<Stratum>& strata, Estimand estimand) {
  return std::ranges::max(absences(strata, estimand));
}

std::optional<Gap> gap_in_covariates(const Table& table, const Question& question, bool exact) {
  if (exact) return gap_in_strata(table, question.covariates, question.estimand, 0);
  const auto thin = thin_categories(table, question);
  for (const std::string& term : question.covariates) {
    for (const std::string& factor : factors_of(table, term)) {
      const auto column = evaluate(table, factor);
      auto gap =
          column->is_text() || has_at_most(column->values, 10)
              ? gap_in_strata(table, {factor}, question.estimand, factor == thin ? 0 : surprising_absence)
              : gap_in_numbers(table, *column, question.estimand);
      if (gap) return gap;
    }
  }
  return std::nullopt;
}

std::optional<Gap> gap_in_propensities(const Study& study, const Values& propensities) {
  auto tail = one_armed_tail(propensities, study.arm(), study.question.estimand);
  if (!tail) return std::nullopt;
  return Gap{
      fmt::format(
          "none of the {} rows with a fitted propensity {} {:.3g} is in the {} arm; they are marked by {}",
          tail->rows.size(), tail->above ? "above" : "below", tail->edge, arm_names[tail->absent],
          portrait(study, tail->rows)),
      std::move(tail->rows)};
}

}  // namespace elsewise
