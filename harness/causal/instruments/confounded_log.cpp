#include "harness/causal/instruments/confounded_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/causal/logs/plan.h"
#include "harness/causal/logs/report.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

void check_one_part_each(const Table& table, const Question& question, const Terms& helpers) {
  const auto others =
      columns_in(table, joined_terms(question.covariates, {question.treatment, question.outcome}));
  for (const std::string& name : columns_in(table, helpers)) {
    complete_column(table, name);
    if (std::ranges::count(others, name) == 0) continue;
    throw bad_input(fmt::format(
        "'{}' is an instrument or a proxy, and cannot also be a covariate, the treatment or the outcome",
        name));
  }
}

/// The treatment as an amount, or as 0 and 1 with `arms` set.
Values doses_of(const Table& table, const Question& question, std::string& arms) {
  for (const std::string& name : columns_in(table, {question.treatment})) complete_column(table, name);
  const auto column = evaluate(table, question.treatment);
  const bool names_arms = !question.treated.empty() || !question.control.empty();
  if (!names_arms && !column->is_text() && !has_at_most(column->values, 2)) return column->values;
  Arms found = arms_of(table, question);
  if (!std::ranges::all_of(found.of_row, [](double arm) { return arm >= 0; })) {
    throw bad_input(fmt::format("some rows are in neither arm of '{}'", question.treatment),
                    "Setting them aside would select on the hidden cause. Name one arm, and let the other "
                    "take the rest.");
  }
  arms = fmt::format("{} against {}", found.labels[treated_arm], found.labels[control_arm]);
  return std::move(found.of_row);
}

double slope(const Values& x, const Values& y) {
  const double centre = mean(x);
  double products = 0;
  double squares = 0;
  for (Row row = 0; row < x.size(); ++row) {
    products += (x[row] - centre) * y[row];
    squares += (x[row] - centre) * (x[row] - centre);
  }
  return products / squares;
}

std::optional<Effect> adjusted_effect(const Table& table, const Question& question) {
  try {
    const Fit fit = fit_scores(table.with({arm_column, table.column(dose_column).values}), question);
    return effect_on(fit, all_rows(fit.study.size()), question.level);
  } catch (const Error& error) {
    if (error.status() != Status::refused) throw;
    return std::nullopt;  // it is only shown for comparison
  }
}

}  // namespace

ConfoundedLog::ConfoundedLog(const Table& log, const Question& asked, const Terms& helpers)
    : question(completed(log, asked)) {
  check_one_part_each(log, question, helpers);
  all = log.select(joined_terms(columns_for(log, question), columns_in(log, helpers)))
            .with({dose_column, doses_of(log, question, arms)})
            .with({outcome_column, outcomes_of(log, question.outcome)});
  const Values& outcomes = all.column(outcome_column).values;
  table = all.take(rows_where(all.size(), [&](Row row) { return !is_missing(outcomes[row]); }));
  for (const auto& [column, name] :
       {std::pair(dose_column, question.treatment), {outcome_column, question.outcome}}) {
    if (has_at_most(table.column(column).values, 1)) throw refusal(fmt::format("'{}' never varies", name));
  }
  naive = slope(table.column(dose_column).values, table.column(outcome_column).values);
  if (!arms.empty() && !question.covariates.empty()) adjusted = adjusted_effect(table, question);
}

std::optional<Interval> ConfoundedLog::bound_missing(
    const std::function<HiddenEffect(const Table&)>& fit) const {
  if (missing() == 0) return std::nullopt;
  const auto range = std::ranges::minmax(table.column(outcome_column).values);
  const auto fit_with = [&](auto is_high) {
    Column filled = all.column(outcome_column);
    for (Row row = 0; row < all.size(); ++row) {
      if (is_missing(filled.values[row])) filled.values[row] = is_high(row) ? range.max : range.min;
    }
    return fit(all.with(std::move(filled)));
  };
  const Values pull = fit_with([](Row) { return false; }).pull;
  return Interval{fit_with([&](Row row) { return pull[row] < 0; }).interval.low,
                  fit_with([&](Row row) { return pull[row] > 0; }).interval.high};
}

std::string given_text(const ConfoundedLog& log) {
  const Question& question = log.question;
  std::string text;
  if (!question.covariates.empty()) {
    text = fmt::format(", given {}", fmt::join(columns_in(log.table, question.covariates), ", "));
  }
  return text + "; " + graph_words(question);
}

Receipt hidden_receipt(const ConfoundedLog& log, const HiddenAnswer& answer) {
  const Question& question = log.question;
  const std::string arms =
      log.arms.empty() ? "one unit more of " + question.treatment : question.treatment + " = " + log.arms;
  Receipt receipt = declared_receipt(question, arms, log.is_binary(), question.cluster,
                                     clusters_of(log.table, question.cluster).size());
  receipt.population = {Standing::assumed,
                        fmt::format("{}, in a log like these {} rows", answer.estimand, log.table.size())};
  if (!question.declared.population.empty())
    receipt.population.text += "; declared: " + question.declared.population;
  receipt.effect = {Standing::unresolved, answer.refusal};
  if (const auto& effect = answer.effect) {
    const Scale scale(log.is_binary(), effect->se);
    receipt.effect = {
        Standing::assumed,
        fmt::format("{}{}, {} interval {}, by {}", scale.difference(effect->estimate), scale.unit(),
                    percent(question.level), scale.interval(effect->interval), answer.method)};
  }
  receipt.missing = {Standing::observed, "every row has its treatment and outcome"};
  if (log.missing() > 0)
    receipt.missing = {Standing::unresolved, counted(log.missing(), "row") + " without the outcome"};
  if (answer.with_missing) {
    receipt.missing.text += "; with them, whatever they hold, the interval is " +
                            Scale(log.is_binary(), answer.effect->se).interval(*answer.with_missing);
  }
  return receipt;
}

Json hidden_json(const ConfoundedLog& log, const HiddenAnswer& answer) {
  const auto& effect = answer.effect;
  Json json = {{"estimate", effect ? Json(effect->estimate) : Json()},
               {"se", effect ? Json(effect->se) : Json()},
               {"interval", effect ? Json(effect->interval) : Json()},
               {"naive", log.naive},
               {"adjusted", nullptr},
               {"n", log.table.size()},
               {"description", answer.method},
               {"level", log.question.level},
               {"missing",
                {{"outcomes", log.missing()},
                 {"interval", answer.with_missing ? Json(*answer.with_missing) : Json()}}}};
  if (log.adjusted) {
    json["adjusted"] = {{"estimate", log.adjusted->estimate}, {"interval", log.adjusted->interval}};
  }
  if (!effect) json.update({{"error", answer.refusal}, {"remedy", answer.remedy}, {"refused", true}});
  return json;
}

std::string hidden_text(const ConfoundedLog& log, const HiddenAnswer& answer) {
  if (!answer.effect) return paragraph(fmt::format("Refused: {}. {}", answer.refusal, answer.remedy));
  const HiddenEffect& effect = *answer.effect;
  const Scale scale(log.is_binary(), effect.se);
  std::vector<std::vector<std::string>> rows = {{"", "effect", percent(log.question.level) + " interval"},
                                                {"naive", scale.difference(log.naive) + scale.unit()}};
  const auto add = [&](const std::string& name, double estimate, Interval interval) {
    rows.push_back({name, scale.difference(estimate) + scale.unit(), scale.interval(interval)});
  };
  if (log.adjusted) add("adjusted for the covariates alone", log.adjusted->estimate, log.adjusted->interval);
  add(answer.estimand, effect.estimate, effect.interval);
  if (answer.with_missing) {
    rows.push_back({fmt::format("with the {} missing outcomes", log.missing()), "",
                    scale.interval(*answer.with_missing)});
  }
  return fmt::format("Effect of {} on {}, from {}\n{}", log.question.treatment, log.question.outcome,
                     counted(log.table.size(), "row"), columns(rows));
}

}  // namespace elsewise
