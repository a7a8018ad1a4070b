#include <fmt/format.h>

#include <algorithm>

#include "harness/causal/policies/policy_value.h"
#include "harness/causal/ranking/ranking_value.h"
#include "harness/causal/table/rows.h"
#include "harness/formats/tables/read_table.h"
#include "support/text.h"
#include "tools/cli/table_options.h"

namespace elsewise {
namespace {

std::vector<Option> decision_options() {
  return {
      {"--action", "COLUMN", "The action that the log took"},
      {"--always", "ACTION", "Value the policy that always takes this action"},
      {"--choose", "COLUMN", "... that takes the action named in this column"},
      {"--target", "ACTION=COLUMN,...", "... that takes each action with the probability in its column",
       false, true},
      {"--target-file", "FILE",
       "... that a table gives: the action, key columns of the log, and 'probability'"},
      {"--uniform", "", "... that takes each action equally often"},
      {"--learn", "", "... that is learned from half of the log, on the other half"},
      {"--probability", "COLUMN", "The probability with which the log took that row's action"},
      {"--logging", "ACTION=COLUMN,...", "The probability with which it would have taken each action", false,
       true},
      {"--adjust", "A,B", "What the log saw when it chose; the models that are not given are fitted on it",
       false, true},
      {"--randomized", "", "The log chose at random, with the same shares in every row"},
      {"--reward-model", "ACTION=COLUMN,...", "Your own prediction of each action's reward", false, true},
      {"--trials", "COLUMN", "How many units each row stands for, where the reward counts their successes"},
      {"--episode", "COLUMN", "Rows that share this are the steps of one episode"},
      {"--step", "COLUMN", "Their order (default: as in the table)"},
      {"--discount", "G", "The worth of a reward one step later (default 1)"},
      {"--cap", "WEIGHT", "Also report the estimates with no weight above this"},
      {"-o,--output", "FILE", "Write the learned policy's choice for each row, as JSON Lines"},
  };
}

std::vector<Option> ranking_options() {
  return {
      {"--target-rank", "COLUMN", "Value a new ranking, which gives each item this rank; 1 is the top"},
      {"--query", "COLUMN", "Rows that share this are the items of one list, shown once"},
      {"--rank", "COLUMN", "The rank at which each was shown"},
      {"--examination", "COLUMN", "The chance that it was looked at there"},
      {"--examination-power", "P", "Take that chance as 1 / rank^P"},
      {"--original-rank", "COLUMN", "Estimate that chance: the item's rank before a randomized swap"},
      {"--metric", "NAME", "dcg (default) or rank-sum"},
  };
}

std::string needed(const Arguments& arguments, const std::string& option) {
  if (const auto value = arguments.text(option)) return *value;
  throw bad_input(option + " is required", "See 'elsewise policy --help'.");
}

/// The one of `options` that was given, or "" for none.
std::string at_most_one(const Arguments& arguments, std::vector<std::string> options) {
  std::erase_if(options, [&](const std::string& option) { return !arguments.has(option); });
  if (options.size() > 1) throw bad_input(fmt::format("give only one of {}", fmt::join(options, " and ")));
  return options.empty() ? "" : options.front();
}

std::string exactly_one(const Arguments& arguments, const std::vector<std::string>& options,
                        std::string_view what) {
  std::string given = at_most_one(arguments, options);
  if (given.empty()) throw bad_input(fmt::format("say {}, with one of {}", what, fmt::join(options, ", ")));
  return given;
}

void check_goes_with(const Arguments& arguments, const std::string& option, const std::string& other) {
  if (arguments.has(option) && !arguments.has(other))
    throw bad_input(fmt::format("{} goes with {}", option, other));
}

ActionColumns action_columns(const Arguments& arguments, const std::string& option) {
  return arguments.has(option) ? Arguments({{option, arguments.list(option)}}).pairs(option)
                               : ActionColumns();
}

TargetPolicy target_from(const Arguments& arguments) {
  const std::string option = exactly_one(
      arguments,
      {"--always", "--choose", "--target", "--target-file", "--uniform", "--learn", "--target-rank"},
      "which policy to value");
  const std::string value = arguments.text(option).value_or("");
  if (option == "--always") return policy::Always{value};
  if (option == "--choose") return policy::Choose{value};
  if (option == "--target") return policy::Mixed{action_columns(arguments, option)};
  if (option == "--target-file") return policy::Lookup{read_table({.path = value})};
  if (option == "--uniform") return policy::Uniform{};
  return policy::Learned{};
}

void write_choices(const std::string& path, const Table& table, const LearnedPolicy& learned) {
  std::string lines;
  for (Row row = 0; row < table.size(); ++row) {
    const Json line = {{"row", table.origin(row)},
                       {"action", learned.choices.spell(learned.choices.values[row])},
                       {"held_out", std::ranges::binary_search(learned.held_out, row)}};
    lines += dump(line) + '\n';
  }
  write_file(path, lines);
}

void check_decision_options(const Arguments& arguments) {
  for (const Option& option : ranking_options()) check_goes_with(arguments, option.name, "--target-rank");
  check_goes_with(arguments, "--step", "--episode");
  check_goes_with(arguments, "--discount", "--episode");
  check_goes_with(arguments, "--output", "--learn");
  if (at_most_one(arguments, {"--probability", "--logging", "--randomized"}).empty() &&
      arguments.list("--adjust").empty()) {
    throw refusal(
        "nothing says how the log chose its actions, and a plain average mistakes that choice for an effect",
        "Give its probabilities (--probability or --logging), what it saw (--adjust), or --randomized.");
  }
}

Output run_decisions(const Arguments& arguments) {
  PolicyQuestion question{.action = needed(arguments, "--action"),
                          .reward = needed(arguments, "--reward"),
                          .target = target_from(arguments),
                          .taken_probability = arguments.text("--probability").value_or(""),
                          .logging = action_columns(arguments, "--logging"),
                          .reward_model = action_columns(arguments, "--reward-model"),
                          .cluster = arguments.text("--cluster").value_or(""),
                          .episode = arguments.text("--episode").value_or(""),
                          .step = arguments.text("--step").value_or(""),
                          .discount = arguments.number("--discount", 0, 1).value_or(1),
                          .cap = arguments.number("--cap", 1, 1e12),
                          .level = level_from(arguments)};
  check_decision_options(arguments);
  const auto output = output_from(arguments, "--output");
  Table table = table_from(arguments);
  if (const auto trials = arguments.text("--trials")) table = expand_trials(table, question.reward, *trials);
  question.context = terms_from(arguments, "--adjust", table);
  question.fitting = fitting_from(arguments, table);
  const PolicyValue value = value_policy(table, question);
  if (output) write_choices(*output, table, *value.learned);
  return {policy_json(question, value), policy_text(question, value)};
}

Output run_ranking(const Arguments& arguments) {
  for (const Option& option : decision_options()) {
    at_most_one(arguments, {"--target-rank", split(option.name, ',').back()});
  }
  exactly_one(arguments, {"--examination", "--examination-power", "--original-rank"},
              "how often each rank is looked at");
  const RankingQuestion question{
      .query = needed(arguments, "--query"),
      .click = needed(arguments, "--reward"),
      .rank = needed(arguments, "--rank"),
      .target_rank = needed(arguments, "--target-rank"),
      .cluster = arguments.text("--cluster").value_or(""),
      .examination = arguments.text("--examination").value_or(""),
      .examination_power = arguments.number("--examination-power", 0, 10),
      .original_rank = arguments.text("--original-rank").value_or(""),
      .metric = static_cast<RankMetric>(choice_from(arguments, "--metric", {"dcg", "rank-sum"}).value_or(0)),
      .level = level_from(arguments)};
  const RankingValue value = value_ranking(table_from(arguments), question);
  return {ranking_json(question, value), ranking_text(question, value)};
}

}  // namespace

Command policy_command() {
  const std::vector<Option> shared = {
      {"--reward", "COLUMN", "What the row earned; for a ranking, its click", true},
      {"--level", "L", "The level of the intervals (default 0.95)"},
  };
  return {"policy",
          "Estimate from a log what another policy or ranking would earn",
          {"elsewise policy log.csv --action model --reward solved --probability p --always large",
           "elsewise policy log.csv --action verifier --reward success --adjust complexity,tier --learn",
           "elsewise policy clicks.csv --query request --rank shown --reward click --target-rank new "
           "--examination-power 1"},
          table_options() + shared + decision_options() + ranking_options() + fitting_options(),
          [](const Arguments& arguments) {
            return arguments.has("--target-rank") ? run_ranking(arguments) : run_decisions(arguments);
          }};
}

}  // namespace elsewise
