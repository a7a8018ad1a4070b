#include "tools/cli/table_options.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/causal/table/rows.h"
#include "harness/formats/tables/read_table.h"
#include "harness/formats/trajectories/recording.h"
#include "support/text.h"

namespace elsewise {
namespace {

fs::path table_path(const Arguments& arguments) {
  return arguments.text("TABLE").value_or(arguments.store_path());
}

}  // namespace

std::vector<Option> table_options() {
  return {
      {.name = "TABLE",
       .help = "CSV, TSV, JSON Lines or SQLite; - reads standard input (default: the store's runs)"},
      {"--table", "NAME", "The table or view to read from a SQLite file"},
      {"--decimal", "MARK", "The decimal mark, . or , where the file leaves it open"},
      {.name = "--where",
       .value = "CONDITION",
       .help = "Use only rows where, say, tier=pro, 'tokens>=500' or 'score present'",
       .repeats = true},
      {"--count", "COLUMN", "How many units each row stands for"},
      {"--cluster", "COLUMN", "Rows that share this (a user, a task) are not independent"},
  };
}

std::optional<RunTable> runs_from(const Arguments& arguments) {
  const fs::path path = table_path(arguments);
  if (arguments.has("TABLE") && !is_store_file(path)) return std::nullopt;
  if (!fs::exists(path)) throw bad_input("no TABLE was given, and there is no store at " + path.string());
  Store store(path, Store::Open::existing);
  const std::vector<RunInfo> runs = original_runs(store);
  if (runs.empty()) throw bad_input(path.string() + " has no recorded or imported runs");
  return RunTable(store, runs);
}

Table table_from(const Arguments& arguments, const std::optional<RunTable>& runs) {
  TableSource source{.path = arguments.text("TABLE").value_or(""),
                     .table = arguments.text("--table").value_or("")};
  if (const auto mark = choice_from(arguments, "--decimal", {".", ","})) source.decimal_mark = ".,"[*mark];
  Table table = runs ? runs->table() : read_table(source);
  for (const std::string& condition : arguments.texts("--where")) table = filter(table, condition);
  if (const auto count = arguments.text("--count")) table = expand_counts(table, *count);
  return table;
}

Terms terms_from(const Arguments& arguments, const std::string& option, const Table& table) {
  return split_terms(table, arguments.texts(option));
}

double level_from(const Arguments& arguments) {
  return arguments.number("--level", 0.5, 0.9999).value_or(0.95);
}

std::optional<std::string> output_from(const Arguments& arguments, const std::string& option) {
  auto path = arguments.text(option);
  if (std::error_code absent; path && fs::equivalent(*path, table_path(arguments), absent))
    throw bad_input(option + " would write over the table", "Name another file.");
  return path;
}

std::vector<Option> fitting_options() {
  return {
      {"--learner", "NAME", "ensemble (a GLM, then boosted trees on what it misses), boosted or glm"},
      {"--folds", "N", "Folds for cross-fitting (default 4, or 2 from 30,000 rows)"},
      {"--ordered-folds", "", "Deal rows into folds in turn, to match another tool's answer"},
      {"--repeats", "N", "Average the models over this many random splits (default 1)"},
      {"--seed", "S", "Fixes the splits (default 0)"},
      {"--jobs", "J", "Threads for fitting (default: one a core); the result is the same"},
  };
}

Fitting fitting_from(const Arguments& arguments, const Table& table) {
  Fitting fitting{.ordered_folds = arguments.has("--ordered-folds")};
  if (const auto learner = choice_from(arguments, "--learner", {"ensemble", "boosted", "glm"})) {
    fitting.learner = static_cast<Learner>(*learner);
  }
  fitting.folds = arguments.integer("--folds", 2, 100).value_or(default_folds(table.size()));
  fitting.repeats = arguments.integer("--repeats", 1, 100).value_or(fitting.repeats);
  fitting.seed = arguments.seed().value_or(fitting.seed);
  fitting.threads = arguments.integer("--jobs", 1, 1024).value_or(fitting.threads);
  return fitting;
}

std::optional<std::size_t> choice_from(const Arguments& arguments, const std::string& option,
                                       const std::vector<std::string>& choices) {
  const auto typed = arguments.text(option);
  if (!typed) return std::nullopt;
  const auto found = std::ranges::find(choices, lower(*typed));
  if (found == choices.end()) {
    throw bad_input(fmt::format("{} cannot be '{}'", option, *typed), suggest(*typed, choices));
  }
  return found - choices.begin();
}

}  // namespace elsewise
