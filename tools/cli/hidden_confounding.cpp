#include "tools/cli/hidden_confounding.h"

#include <fmt/format.h>

#include "harness/causal/graphs/design_check.h"
#include "harness/causal/instruments/instrument_estimate.h"
#include "harness/causal/logs/report.h"
#include "harness/causal/proxies/proxy_estimate.h"
#include "tools/cli/graph_file.h"
#include "tools/cli/table_options.h"

namespace elsewise {
namespace {

constexpr int refused = static_cast<int>(Status::refused);

void reject_beside(const Arguments& arguments, std::string_view method, std::vector<std::string> options) {
  options.insert(options.end(),
                 {"--method", "--estimand", "--target", "--target-sample", "--segment", "--propensity",
                  "--propensity-model", "--outcome-model", "--weights", "--clip-propensity", "--clip-weights",
                  "--overlap-only", "--trim", "--scores"});
  for (const std::string& option : options) {
    if (arguments.has(option)) throw bad_input(fmt::format("{} does not go with {}", option, method));
  }
}

Output run_instruments(const Arguments& arguments, const Table& table, const Question& question) {
  reject_beside(arguments, "an instrument", {"--treatment-proxy", "--outcome-proxy", "--proxy-method"});
  const InstrumentQuestion how{terms_from(arguments, "--instrument", table), arguments.has("--2sls")};
  if (how.instruments.empty()) throw bad_input("name the instrument with --instrument");
  const InstrumentEstimate result = estimate_by_instrument(table, question, how);
  return {instrument_json(result), instrument_text(result), result.answer.effect ? 0 : refused};
}

/// The most that one proxy allows: adjust for it, and say how much of the confounder may be left.
Output with_one_proxy(const Table& table, Question question, const Terms& proxies) {
  const std::string cause = "one kind of proxy cannot remove a hidden confounder";
  const std::string remedy =
      "Its noise hides part of the confounder, and only a second, independent reading shows how much: give "
      "both "
      "--treatment-proxy and --outcome-proxy. Below, the proxy is adjusted for like any covariate, which "
      "leaves "
      "some bias. The sensitivity result says how much would overturn the effect.";
  question.covariates = joined_terms(question.covariates, proxies);
  LogEstimate result = estimate_from_log(table, question);
  result.receipt.adjustment = {Standing::unresolved, cause};
  result.receipt.effect.standing = Standing::unresolved;
  Json json = estimate_json(result);
  json.update({{"error", cause}, {"remedy", remedy}, {"refused", true}});
  json["adjusted"] = {{"estimate", json["estimate"]}, {"interval", json["interval"]}};
  for (const char* key : {"estimate", "se", "interval"}) json[key] = nullptr;
  return {json, paragraph(fmt::format("Refused: {}. {}", cause, remedy)) + '\n' + estimate_text(result),
          refused};
}

Output run_proxies(const Arguments& arguments, const Table& table, const Question& question) {
  reject_beside(arguments, "proxies", {"--randomized"});
  ProxyQuestion how{terms_from(arguments, "--treatment-proxy", table),
                    terms_from(arguments, "--outcome-proxy", table)};
  if (const auto method = choice_from(arguments, "--proxy-method", {"dr", "2sls", "matrix"}))
    how.method = static_cast<ProxyMethod>(*method);
  const Terms all = joined_terms(how.treatment_proxies, how.outcome_proxies);
  if (all.empty()) throw bad_input("name the proxies with --treatment-proxy and --outcome-proxy");
  if (how.treatment_proxies.empty() || how.outcome_proxies.empty())
    return with_one_proxy(table, question, all);
  const ProxyEstimate result = estimate_by_proxies(table, question, how);
  return {proxy_json(result), proxy_text(result)};
}

}  // namespace

std::vector<Option> graph_options() {
  return {
      {"--graph", "FILE", "Check the design against this dagitty or DOT graph, which also chooses --adjust"},
      {"--selected", "A,B", "Nodes of the graph by which rows were kept before this table", false, true}};
}

Question checked_by_graph(const Arguments& arguments, const Table& table, Question question) {
  const auto path = arguments.text("--graph");
  if (!path && arguments.has("--selected")) throw bad_input("--selected goes with --graph");
  if (!path) return question;
  const GraphDesign design{arguments.texts("--where"), terms_from(arguments, "--instrument", table),
                           terms_from(arguments, "--treatment-proxy", table),
                           terms_from(arguments, "--outcome-proxy", table)};
  question.covariates = checked_covariates(read_diagram(*path, arguments), table, question, design);
  question.declared.graph = *path;
  return question;
}

Identification by_instruments() {
  return {{{"--instrument", "Z", "What moves the treatment and nothing else; gives the effect on compliers",
            false, true},
           {"--2sls", "", "Use two-stage least squares even for a yes-or-no instrument with covariates"}},
          [](const Arguments& arguments) { return arguments.has("--instrument") || arguments.has("--2sls"); },
          run_instruments};
}

Identification by_proxies() {
  return {{{"--treatment-proxy", "Z", "A reading of a hidden confounder that does not affect the outcome",
            false, true},
           {"--outcome-proxy", "W", "Another, which the treatment and the first do not affect", false, true},
           {"--proxy-method", "NAME", "dr (default), 2sls or matrix"}},
          [](const Arguments& arguments) {
            return arguments.has("--treatment-proxy") || arguments.has("--outcome-proxy") ||
                   arguments.has("--proxy-method");
          },
          run_proxies};
}

}  // namespace elsewise
