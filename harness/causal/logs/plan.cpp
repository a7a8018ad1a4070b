#include "harness/causal/logs/plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/causal/models/design.h"
#include "harness/causal/table/groups.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

bool reads(const Table& table, const Terms& terms, const std::string& factor) {
  return std::ranges::count(columns_in(table, terms), columns_in(table, {factor}).at(0)) > 0;
}

bool names_an_identifier(const std::string& name) {
  const std::string ending = name.substr(name.find_last_of("_.- ") + 1);
  return lower(ending) == "id" || name.ends_with("Id") || lower(name) == "task";
}

/// Task 7 is not one more than task 6.
void mark_identifiers(const Table& table, Terms& terms, const std::string& cluster) {
  for (std::string& term : terms) {
    if (!table.has(term)) continue;
    if (term == cluster || names_an_identifier(term)) {
      term = "C(" + term + ")";
    } else {
      check_not_spoilt_numbers(table.column(term));
    }
  }
}

/// An identifier within which the treatment never changes names the units that were assigned.
std::string assigned_units(const Table& table, const Question& question) {
  constexpr std::size_t fewest_units = 10;
  const auto treatment = evaluate(table, question.treatment);
  const std::size_t own_rows = 1 + rows_where(table.size() - 1, [&](Row row) {
                                     return table.origin(row) != table.origin(row + 1);
                                   }).size();
  std::string coarsest;
  std::size_t most_units = own_rows * 9 / 10;
  for (const std::string& name : table.names()) {
    if (!names_an_identifier(name) || reads(table, {question.treatment}, name)) continue;
    const Groups units = clusters_of(table, name);
    if (units.size() < fewest_units || units.size() > most_units) continue;
    const Values& arms = treatment->values;
    const auto differs = [&](Row row) {
      return std::abs(arms[row] - arms[units.first[units.of_row[row]]]) > 0;
    };
    if (!rows_where(table.size(), differs).empty()) continue;
    coarsest = name;
    most_units = units.size();
  }
  return coarsest;
}

void check_options(const Table& table, const Question& question) {
  const auto reject = [](bool wrong, const char* cause, const char* remedy = "") {
    if (wrong) throw bad_input(cause, remedy);
  };
  const bool standardizes = question.method == Method::standardize;
  reject(question.treatment.empty() || question.outcome.empty(), "a treatment and an outcome must be named");
  reject(reads(table, {question.outcome}, question.treatment),
         "the treatment and the outcome are one column");
  reject(question.target && question.estimand == Estimand::att,
         "a target mix and the ATT are two populations", "Choose one.");
  reject(!question.segment.empty() && question.method != Method::aipw,
         "effects by segment need --method aipw");
  reject(standardizes && question.fitting.learner.value_or(Learner::glm) != Learner::glm,
         "standardizing with trees has no valid interval", "Use --method aipw.");
  reject(standardizes && (question.clip_weights || question.clip_propensity),
         "standardization has no weights to clip", "Use --method ipw or aipw.");
  reject(question.method != Method::ipw && question.weighting != Weighting::hajek,
         "--weights needs --method ipw");
  reject(!standardizes && reads(table, question.outcome_model, question.treatment),
         "only --method standardize takes the treatment in --outcome-model", "Each arm gets its own fit.");
  reject(!question.logged_propensity.empty() && !question.propensity_model.empty(),
         "--propensity and --propensity-model are two sources of one thing", "Choose one.");
}

}  // namespace

Question completed(const Table& table, Question question) {
  check_options(table, question);
  if (question.cluster.empty() && table.size() > 0) question.cluster = assigned_units(table, question);
  Terms& covariates = question.covariates;
  for (const std::string& term : joined_terms(question.propensity_model, question.outcome_model)) {
    if (!reads(table, {term}, question.treatment) && std::ranges::count(covariates, term) == 0)
      covariates.push_back(term);
  }
  if (question.target && question.target->terms.empty()) question.target->terms = covariates;
  Terms groupings = question.target ? question.target->terms : Terms();
  if (question.target && groupings.empty()) throw bad_input("a target mix needs covariates to be a mix of");
  if (!question.segment.empty()) groupings.push_back(question.segment);
  for (const std::string& factor : groupings) {
    if (!reads(table, covariates, factor)) covariates.push_back(factor);
  }
  for (const std::string& role : {question.treatment, question.outcome}) {
    if (!reads(table, joined_terms(covariates, question.propensity_model), role)) continue;
    throw bad_input(fmt::format("'{}' cannot also be a covariate", role),
                    "Adjust only for what was fixed before treatment.");
  }
  for (const std::string& name : columns_in(table, covariates)) {
    if (!std::ranges::all_of(table.column(name).values, is_missing)) continue;
    throw bad_input(fmt::format("column '{}' is empty, so it cannot be adjusted for", name));
  }
  mark_identifiers(table, covariates, question.cluster);

  const bool has_formula = !question.propensity_model.empty() || !question.outcome_model.empty();
  if (has_formula && !question.fitting.learner) question.fitting.learner = Learner::glm;
  question.overlap_only = question.overlap_only || question.trim;
  return question;
}

std::vector<std::string> columns_for(const Table& table, const Question& question) {
  auto names = columns_in(table, joined_terms(question.covariates, {question.treatment, question.outcome}));
  for (const std::string& name : {question.cluster, question.logged_propensity}) {
    if (!name.empty()) names.push_back(name);
  }
  return names;
}

}  // namespace elsewise
