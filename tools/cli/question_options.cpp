#include "tools/cli/question_options.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/causal/logs/plan.h"
#include "harness/causal/table/cell.h"
#include "harness/formats/tables/read_table.h"
#include "support/text.h"
#include "tools/cli/table_options.h"

namespace elsewise {
namespace {

std::optional<Target> target_from(const Arguments& arguments, const Table& table) {
  const bool has_shares = arguments.has("--target");
  const auto sample = arguments.text("--target-sample");
  if (!has_shares && !sample && !arguments.has("--target-by")) return std::nullopt;
  if (has_shares == sample.has_value()) throw bad_input("give one of --target and --target-sample");
  Target target{.terms = terms_from(arguments, "--target-by", table)};
  if (sample) target.sample = read_table({.path = *sample});
  for (const std::string& item : arguments.list("--target")) {
    const std::size_t equals = item.rfind('=');
    const auto share =
        equals == std::string::npos ? std::nullopt : parse_number(trim(item.substr(equals + 1)));
    if (!share || *share < 0)
      throw bad_input(fmt::format("--target takes shares such as low=0.7,high=0.3, not '{}'", item));
    target.shares[std::string(trim(item.substr(0, equals)))] += *share;
  }
  return target;
}

Declared declared_from(const Arguments& arguments) {
  Declared declared{.randomized = arguments.has("--randomized")};
  const std::map<std::string, std::string*> topics = {{"population", &declared.population},
                                                      {"arms", &declared.arms},
                                                      {"outcome", &declared.outcome},
                                                      {"interference", &declared.interference}};
  for (const auto& [topic, text] : arguments.pairs("--declare")) {
    if (!topics.contains(topic)) {
      throw bad_input(fmt::format("'{}' cannot be declared", topic),
                      "Declare population, arms, outcome or interference.");
    }
    *topics.at(topic) = text;
  }
  return declared;
}

}  // namespace

std::vector<Option> question_options() {
  return {
      {"--treatment", "COLUMN", "Which arm each row was in", true},
      {"--outcome", "COLUMN", "A number, true or false, or a condition such as 'I(status=done)'", true},
      {"--adjust", "A,B", "The common causes: columns, C(x), I(x**2), log(x), cut(x,10,20) or a:b", false,
       true},
      {"--treated", "VALUE", "The treatment's value in the treated arm"},
      {"--control", "VALUE", "Its value in the control arm; rows with any third value are set aside"},
      {"--method", "NAME", "aipw (default), standardize or ipw"},
      {"--estimand", "NAME", "ate, the effect on all (default), or att, the effect on the treated"},
      {"--target", "A=0.7,B=0.3", "Give the effect in a population with this mix", false, true},
      {"--target-sample", "TABLE", "Or with the mix of this sample, whose error is allowed for"},
      {"--target-by", "A,B", "What the mix is over (default: the covariates)"},
      {"--segment", "COLUMN", "Also give the effect for each value of this, or of cut(x,10,20)"},
      {"--level", "P", "The intervals' confidence (default 0.95)"},
      {"--propensity", "COLUMN", "Each row's logged chance of being treated"},
      {"--propensity-model", "TERMS", "Terms for the propensity model, in place of --adjust"},
      {"--outcome-model", "TERMS", "Terms for the outcome model, in place of --adjust"},
      {"--weights", "NAME", "For ipw: hajek (default), stabilized or horvitz-thompson"},
      {"--clip-propensity", "P", "Keep propensities this far from 0 and 1"},
      {"--clip-weights", "W", "Cap weights at this"},
      {"--overlap-only", "", "Leave out strata and ranges that lack an arm; changes the population"},
      {"--trim", "P", "Also leave out rows with a propensity this near to 0 or 1"},
      {"--randomized", "", "Declare that the treatment was assigned at random"},
      {"--declare", "TOPIC=TEXT", "For the receipt: population, arms, outcome or interference", false, true},
  };
}

Question question_from(const Arguments& arguments, const Table& table) {
  const auto text = [&](const char* option) {
    return std::string(trim(arguments.text(option).value_or("")));
  };
  const auto choice = [&](const char* option, const std::vector<std::string>& choices) {
    return choice_from(arguments, option, choices).value_or(0);
  };
  return {
      .treatment = text("--treatment"),
      .outcome = text("--outcome"),
      .covariates = terms_from(arguments, "--adjust", table),
      .treated = text("--treated"),
      .control = text("--control"),
      .cluster = text("--cluster"),
      .segment = text("--segment"),
      .method = static_cast<Method>(choice("--method", {"aipw", "standardize", "ipw"})),
      .estimand = static_cast<Estimand>(choice("--estimand", {"ate", "att"})),
      .target = target_from(arguments, table),
      .level = level_from(arguments),
      .logged_propensity = text("--propensity"),
      .propensity_model = terms_from(arguments, "--propensity-model", table),
      .outcome_model = terms_from(arguments, "--outcome-model", table),
      .fitting = fitting_from(arguments, table),
      .weighting = static_cast<Weighting>(choice("--weights", {"hajek", "stabilized", "horvitz-thompson"})),
      .clip_propensity = arguments.number("--clip-propensity", 0, 0.49),
      .clip_weights = arguments.number("--clip-weights", 1, 1e12),
      .overlap_only = arguments.has("--overlap-only"),
      .trim = arguments.number("--trim", 0, 0.49),
      .declared = declared_from(arguments),
  };
}

Question checked_by_timing(const std::optional<RunTable>& runs, const Table& table, Question question) {
  if (!runs) return question;
  const std::vector<std::string> treatment = columns_in(table, {question.treatment});
  runs->require_settled_before(columns_in(table, completed(table, question).covariates), treatment);
  question.declared.arose_in_run = !std::ranges::all_of(
      treatment, [&](const std::string& name) { return runs->is_settled_at_start(name); });
  return question;
}

}  // namespace elsewise
