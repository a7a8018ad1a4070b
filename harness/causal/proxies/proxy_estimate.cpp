#include "harness/causal/proxies/proxy_estimate.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "harness/causal/logs/inference.h"
#include "harness/causal/logs/overlap.h"
#include "harness/causal/models/cross_fit.h"
#include "harness/causal/models/design.h"
#include "support/error.h"

namespace elsewise {
namespace {

constexpr std::size_t max_levels = 20;
constexpr std::size_t max_strata = 100;

double checked_strength(double strength, const std::string& where = "") {
  if (strength >= strong_f) return strength;
  throw weak_proxies(strength, where, "--proxy-method 2sls can allow for a weak link. ");
}

/// A copy, in any unit, shares all its noise, and would pass the rank test with ease.
void check_not_copies(const Table& table, const ProxyQuestion& how) {
  const Terms none;
  const Groups clusters;
  const Partialling centring(table, none, clusters, {});
  const auto centred = [&](const Terms& terms) {
    return centring.residuals(variables_of(table, terms), "a proxy");
  };
  const double strength = weakest_link(centred(how.outcome_proxies), centred(how.treatment_proxies), 1);
  if (strength < 1000.0 * table.size()) return;
  throw refusal("the outcome proxy is a copy of the treatment proxy, so they are one reading and not two",
                "If it reads the hidden cause without noise, give it to --adjust.");
}

ProxyData data_of(const Table& table, const ProxyQuestion& how) {
  ProxyData data{table.column(outcome_column).values, table.column(dose_column).values,
                 variables_of(table, how.treatment_proxies), variables_of(table, how.outcome_proxies)};
  if (data.treatment_proxies.size() < data.outcome_proxies.size()) {
    throw refusal(fmt::format("the outcome proxies have {} dimensions, and the treatment proxies only {}",
                              data.outcome_proxies.size(), data.treatment_proxies.size()),
                  "Drop an outcome proxy, or merge some of its levels.");
  }
  return data;
}

HiddenEffect effect_of(ProxyScores scores, const Groups& clusters, double level) {
  const double estimate = mean(scores.scores);
  for (double& score : scores.scores) score = (score - estimate) / scores.scores.size();
  const Spread spread = spread_of(scores.scores, clusters);
  return {estimate, spread.se, t_interval(estimate, spread, level), std::move(scores.pull)};
}

void check_overlap(const std::optional<Gap>& gap) {
  if (gap)
    throw refusal("no overlap: " + gap->description,
                  "Log both arms there, or leave such rows out with --where.");
}

/// What the bridges need to know of the covariates. With a flexible learner, that is the out-of-fold
/// predictions of everything else, so that a few linear terms carry any shape.
Variables covariate_summaries(const Table& table, const Question& question, const Groups& clusters,
                              const ProxyData& data) {
  Variables summaries;
  if (question.covariates.empty()) return summaries;
  const Study study = make_study(table.with({arm_column, data.treatment}), question, false);
  check_overlap(gap_in_covariates(study.table, question, false));
  const CrossFit models{table, clusters, data.treatment, question.fitting};
  const Values propensities = models.predict(question.covariates, data.treatment);
  check_overlap(gap_in_propensities(study, propensities));

  if (question.fitting.learner == Learner::glm) {
    const Design design(table, question.covariates);
    for (std::size_t feature = 1; feature < design.width(); ++feature) {
      design.fill(feature, all_rows(table.size()), summaries.emplace_back(table.size()));
    }
    return summaries;
  }
  for (double& chance : summaries.emplace_back(propensities))
    chance = std::log((chance + 1e-3) / (1 - chance + 1e-3));
  for (Prediction& arm : models.predict_in_each_arm(question.covariates, data.outcome))
    summaries.push_back(std::move(arm.means));
  for (const Variables* proxies : {&data.treatment_proxies, &data.outcome_proxies}) {
    for (const Values& proxy : *proxies) summaries.push_back(models.predict(question.covariates, proxy));
  }
  return summaries;
}

ProxyFit doubly_robust(const Table& table, const Question& question, const Groups& clusters,
                       const ProxyQuestion& how) {
  ProxyData data = data_of(table, how);
  data.covariates = covariate_summaries(table, question, clusters, data);
  const double strength = checked_strength(proxy_strength(data));
  return {effect_of(proxy_scores(data, BridgeForm::logistic), clusters, question.level), strength};
}

ProxyFit in_two_stages(const Table& table, const Question& question, const Groups& clusters,
                       const ProxyQuestion& how) {
  return proximal_regression(data_of(table, how), {table, question.covariates, clusters, question.fitting},
                             clusters, question.level);
}

Terms as_categories(const Table& table, Terms proxies) {
  for (std::string& proxy : proxies) {
    if (!has_at_most(evaluate(table, proxy)->values, max_levels)) {
      throw bad_input(fmt::format("the matrix form takes proxies of at most {} values, and '{}' has more",
                                  max_levels, proxy),
                      "Use --proxy-method dr.");
    }
    if (table.has(proxy)) proxy = "C(" + proxy + ")";
  }
  return proxies;
}

ProxyFit by_matrices(const Table& table, const Question& question, const Groups& clusters,
                     const ProxyQuestion& how) {
  const ProxyQuestion levels{as_categories(table, how.treatment_proxies),
                             as_categories(table, how.outcome_proxies)};
  const Groups strata = group_by(table, question.covariates);
  if (strata.size() > max_strata) {
    throw bad_input(
        fmt::format("the covariates make {} strata; the matrix form takes {}", strata.size(), max_strata),
        "Use --proxy-method dr.");
  }
  const auto labels = group_labels(table, question.covariates, strata);
  ProxyScores all{Values(table.size()), Values(table.size())};
  double strength = HUGE_VAL;
  for (Row stratum = 0; stratum < strata.size(); ++stratum) {
    const Rows rows = rows_where(table.size(), [&](Row row) { return strata.of_row[row] == stratum; });
    const ProxyData data = data_of(table.take(rows), levels);
    const std::string where = strata.size() > 1 ? " in the stratum " + labels[stratum] : "";
    if (has_at_most(data.treatment, 1))
      throw refusal("no overlap: an arm is empty" + where, "Leave it out with --where.");
    strength = std::min(strength, checked_strength(proxy_strength(data), where));
    const ProxyScores own = proxy_scores(data, BridgeForm::linear);
    for (Row i = 0; i < rows.size(); ++i) {
      all.scores[rows[i]] = own.scores[i];
      all.pull[rows[i]] = own.pull[i];
    }
  }
  return {effect_of(std::move(all), clusters, question.level), strength};
}

struct Form {
  const char* estimand;
  const char* words;
  ProxyFit (*fit)(const Table&, const Question&, const Groups&, const ProxyQuestion&);
};

constexpr std::array<Form, 3> forms = {
    {{"everyone", "doubly robust proximal estimation", doubly_robust},
     {"everyone, if the effect is the same for all", "proximal two-stage least squares", in_two_stages},
     {"everyone", "inverting the proxies' table", by_matrices}}};

}  // namespace

ProxyEstimate estimate_by_proxies(const Table& table, const Question& question, ProxyQuestion how) {
  const auto outcome_side = columns_in(table, how.outcome_proxies);
  for (const std::string& name : columns_in(table, how.treatment_proxies)) {
    if (std::ranges::count(outcome_side, name) == 0) continue;
    throw bad_input(fmt::format("'{}' is given as both kinds of proxy", name),
                    "Their noise must be independent.");
  }
  ConfoundedLog log(table, question, joined_terms(how.treatment_proxies, how.outcome_proxies));
  how.method = how.method.value_or(log.arms.empty() ? ProxyMethod::two_stage : ProxyMethod::doubly_robust);
  if (log.arms.empty() && how.method != ProxyMethod::two_stage) {
    throw bad_input(
        fmt::format("'{}' is an amount, which only --proxy-method 2sls takes", question.treatment));
  }
  const Form& form = forms.at(static_cast<std::size_t>(*how.method));
  const auto fit_on = [&](const Table& rows) {
    return form.fit(rows, log.question, clusters_of(rows, question.cluster), how);
  };
  if (clusters_of(log.table, question.cluster).size() < 5)
    throw refusal("fewer than 5 rows or clusters say too little about chance");
  check_not_copies(log.table, how);
  const ProxyFit fit = fit_on(log.table);
  const HiddenAnswer answer{
      .estimand = form.estimand,
      .method = form.words,
      .effect = fit.effect,
      .with_missing = log.bound_missing([&](const Table& filled) { return fit_on(filled).effect; })};
  return {std::move(log), std::move(how), fit, answer};
}

}  // namespace elsewise
