#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "harness/causal/logs/report.h"
#include "harness/causal/logs/wording.h"

namespace elsewise {
namespace {

Json json_of(double value) { return value; }
Json json_of(Interval interval) { return interval; }
Json json_of(const EValue& value) { return {{"point", value.point}, {"limit", value.limit}}; }
Json json_of(const Attribution& attribution);
Json json_of(const PairSensitivity& pairs);
Json json_of(const ResponseBounds& bounds);

template <class Value>
Json json_of(const std::optional<Value>& value) {
  return value ? json_of(*value) : Json();
}

template <class Item, class Convert>
Json list_of(const std::vector<Item>& items, Convert convert) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(convert(item));
  return list;
}

Json json_of(const Effect& effect) {
  const auto arm = [&](std::size_t arm) {
    return Json{{"mean", effect.means[arm]}, {"n", effect.rows[arm]}};
  };
  Json json = {{"estimate", effect.estimate},
               {"se", effect.se},
               {"interval", effect.interval},
               {"remainder", effect.remainder},
               {"normal_interval", effect.normal_interval},
               {"n", effect.rows[0] + effect.rows[1]},
               {"treated", arm(treated_arm)},
               {"control", arm(control_arm)}};
  if (effect.se_stacked) json["se_stacked"] = *effect.se_stacked;
  return json;
}

Json json_of(const Attribution& attribution) {
  return {{"necessity", json_of(attribution.necessity)}, {"sufficiency", json_of(attribution.sufficiency)}};
}

Json json_of(const ResponseTypes& types) {
  return {
      {"always", types.always}, {"helped", types.helped}, {"harmed", types.harmed}, {"never", types.never}};
}

Json json_of(const ResponseBounds& bounds) {
  Json json = {{"helped", {bounds.least_harm.helped, bounds.most_harm.helped}},
               {"harmed", {bounds.least_harm.harmed, bounds.most_harm.harmed}},
               {"least_harm", json_of(bounds.least_harm)},
               {"most_harm", json_of(bounds.most_harm)},
               {"if_no_harm", json_of(bounds.if_no_harm)}};
  json.update(json_of(bounds.attribution));
  return json;
}

Json json_of(const PairSensitivity& pairs) {
  return {{"discordant", pairs.discordant},
          {"treated_higher", pairs.treated_higher},
          {"curve", list_of(pairs.p_values,
                            [](auto point) { return Json{{"gamma", point.first}, {"p", point.second}}; })},
          {"gamma_at_significance", pairs.gamma_at_significance}};
}

Json stratum_json(const StratumRow& row) {
  const auto cell = [&](std::size_t arm) {
    const Cell& cell = row.stratum.cells[arm];
    return Json{{"mean", cell.rows > 0 ? Json(cell.mean) : Json()},
                {"n", static_cast<std::size_t>(cell.rows)}};
  };
  return {{"label", row.label},
          {"estimate", row.share > 0 ? Json(row.stratum.effect()) : Json()},
          {"treated", cell(treated_arm)},
          {"control", cell(control_arm)},
          {"propensity", row.stratum.propensity()},
          {"share", row.share}};
}

Json segment_json(const Segment& segment) {
  Json json = {{"label", segment.label}, {"n", segment.rows}, {"estimate", nullptr}};
  if (!segment.effect) return json;
  json.update(json_of(*segment.effect));
  json["simultaneous_interval"] = segment.simultaneous;
  return json;
}

Json overlap_json(const LogEstimate& result) {
  const Overlap& overlap = result.overlap;
  const Fit& fit = result.fit;
  Json edges = Json::array();
  for (std::size_t bin = 0; bin <= ArmOverlap::bins; ++bin)
    edges.push_back(static_cast<double>(bin) / ArmOverlap::bins);
  const auto& [control, treated] = overlap.arms;
  return {{"propensity", overlap.propensities},
          {"histogram", {{"edges", edges}, {"treated", treated.histogram}, {"control", control.histogram}}},
          {"ess_treated", treated.effective_rows},
          {"ess_control", control.effective_rows},
          {"min_weight", overlap.weights.low},
          {"mean_weight", overlap.mean_weight},
          {"max_weight", overlap.weights.high},
          {"propensity_bound", json_of(fit.weights.propensity_bound)},
          {"propensities_clipped", fit.weights.propensities_clipped},
          {"weights_capped", fit.weights.capped},
          {"rows_without_overlap", fit.without_overlap},
          {"rows_trimmed", fit.trimmed}};
}

Json sensitivity_json(const LogEstimate& result) {
  const Sensitivity& sensitivity = result.sensitivity;
  const auto point_json = [](const Sensitivity::Point& point) {
    return Json{{"odds_ratio", point.odds_ratio}, {"bounds", point.bounds}, {"interval", point.interval}};
  };
  return {{"curve", list_of(sensitivity.curve, point_json)},
          {"estimate_reaches_zero", json_of(sensitivity.estimate_reaches_zero)},
          {"interval_reaches_zero", json_of(sensitivity.interval_reaches_zero)},
          {"e_value", json_of(result.e_value)},
          {"rosenbaum", json_of(result.pairs)}};
}

Json missing_json(const Missing& missing) {
  return {{"treated_outcomes", missing.outcomes[treated_arm]},
          {"control_outcomes", missing.outcomes[control_arm]},
          {"treatments", missing.treatments},
          {"outcome_range", missing.range},
          {"bounds", missing.bounds},
          {"interval", missing.interval}};
}

}  // namespace

Json estimate_json(const LogEstimate& result) {
  const Study& study = result.fit.study;
  const Question& question = study.question;
  constexpr std::array methods = {"aipw", "standardize", "ipw"};
  const auto balance_json = [](const Balance& entry) {
    return Json{{"feature", entry.feature}, {"before", entry.before}, {"after", entry.after}};
  };
  Json json = json_of(result.effect);
  if (const auto se = result.fit.scores.se_classical) json["se_classical"] = *se;
  json.update({{"naive", result.naive.estimate},
               {"unadjusted", json_of(result.naive)},
               {"identified", is_identified(question)},
               {"reversal", result.reverses()},
               {"doubts", result.doubts},
               {"treatment", question.treatment},
               {"outcome", question.outcome},
               {"binary", study.binary},
               {"adjust", question.covariates},
               {"estimand", question.target                      ? "target"
                            : question.estimand == Estimand::att ? "att"
                                                                 : "ate"},
               {"method", methods.at(static_cast<std::size_t>(question.method))},
               {"description", method_words(study)},
               {"level", question.level},
               {"seed", question.fitting.seed},
               {"clusters", study.cluster.empty() ? Json() : Json(study.clusters.size())},
               {"strata", list_of(result.strata, stratum_json)},
               {"segment", question.segment},
               {"segments", list_of(result.segments, segment_json)},
               {"overlap", overlap_json(result)},
               {"balance", list_of(result.balance, balance_json)},
               {"missing", missing_json(result.missing)},
               {"sensitivity", sensitivity_json(result)},
               {"causation", json_of(result.responses)},
               {"receipt", receipt_json(result.receipt)}});
  return json;
}

std::string scores_csv(const LogEstimate& result) {
  const auto& [study, propensities, weights, scores, without_overlap, trimmed] = result.fit;
  std::string csv = "row,propensity,weight,predicted_control,predicted_treated,score\n";
  for (Row row = 0; row < study.size(); ++row) {
    fmt::format_to(std::back_inserter(csv), "{},{},{},{},{},{}\n", study.table.origin(row), propensities[row],
                   weights.values[row], scores.predicted[control_arm][row],
                   scores.predicted[treated_arm][row],
                   scores.of_arm[treated_arm][row] - scores.of_arm[control_arm][row]);
  }
  return csv;
}

}  // namespace elsewise
