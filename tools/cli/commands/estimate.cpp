#include "harness/causal/logs/report.h"
#include "harness/causal/table/rows.h"
#include "tools/cli/hidden_confounding.h"
#include "tools/cli/question_options.h"
#include "tools/cli/table_options.h"

namespace elsewise {
namespace {

Output adjust_for_covariates(const Arguments& arguments, const Table& table, const Question& question) {
  const auto scores = output_from(arguments, "--scores");
  const LogEstimate result = estimate_from_log(table, question);
  if (scores) write_file(*scores, scores_csv(result));
  return {estimate_json(result), estimate_text(result)};
}

/// The first that the arguments choose answers; with none, the covariates are adjusted for.
std::vector<Identification> identifications() { return {by_instruments(), by_proxies()}; }

Output estimate(const Arguments& arguments) {
  const std::optional<RunTable> runs = runs_from(arguments);
  Table table = table_from(arguments, runs);
  const Question question =
      checked_by_timing(runs, table, checked_by_graph(arguments, table, question_from(arguments, table)));
  if (const auto trials = arguments.text("--trials")) table = expand_trials(table, question.outcome, *trials);
  for (const Identification& identification : identifications()) {
    if (identification.is_chosen(arguments)) return identification.run(arguments, table, question);
  }
  return adjust_for_covariates(arguments, table, question);
}

}  // namespace

Command estimate_command() {
  const std::vector<Option> own = {
      {"--trials", "COLUMN", "How many units each row stands for, where the outcome counts their successes"},
      {"--scores", "FILE", "Write each row's propensity, predictions and score as CSV"},
  };
  std::vector<Option> options =
      table_options() + question_options() + graph_options() + own + fitting_options();
  for (const Identification& identification : identifications()) options = options + identification.options;
  return {
      .name = "estimate",
      .summary = "Estimate a treatment's effect from a log, and say what the log cannot show",
      .examples =
          {"elsewise estimate runs.csv --treatment verifier --outcome success --adjust complexity,tier",
           "elsewise estimate tickets.csv --treatment arm --outcome resolved --trials handled --adjust risk "
           "--target low=0.7,high=0.3"},
      .options = options,
      .run = estimate,
  };
}

}  // namespace elsewise
