#include <fmt/chrono.h>

#include <algorithm>

#include "harness/run/run_json.h"
#include "harness/run/run_store.h"
#include "support/text.h"
#include "tools/cli/command.h"
#include "tools/cli/run_text.h"

namespace elsewise {
namespace {

constexpr int default_rows = 50;

std::vector<RunInfo> chosen_runs(const Arguments& arguments) {
  if (!fs::exists(arguments.store_path())) return {};
  Store store(arguments.store_path(), Store::Open::existing);
  std::vector kinds = {RunKind::recording, RunKind::fork, RunKind::imported};
  if (arguments.has("--trials")) kinds.push_back(RunKind::trial);
  const auto parent = arguments.text("--of");
  std::vector<RunInfo> runs =
      parent ? list_children(store, find_run(store, *parent).id) : list_runs(store, kinds);

  const auto tags = arguments.pairs("--tag");
  const std::string name = arguments.text("--name").value_or("");
  const std::string model = arguments.text("--model").value_or("");
  std::erase_if(runs, [&](const RunInfo& info) {
    const auto has_outcome = [&](bool passed) { return info.outcome && info.outcome->passed == passed; };
    return (arguments.has("--passed") && !has_outcome(true)) ||
           (arguments.has("--failed") && !has_outcome(false)) || !std::ranges::includes(info.tags, tags) ||
           info.name.find(name) == std::string::npos || info.model.find(model) == std::string::npos;
  });
  return runs;
}

std::vector<std::string> row_of(const RunInfo& info) {
  std::string about = info.change;
  for (const auto& [key, value] : info.tags) about += fmt::format(" {}={}", key, value);
  return {info.id.substr(0, 8),
          excerpt(info.name, 32),
          std::string(name_of(info.kind)),
          fmt::format("{:%F %R}", fmt::localtime(static_cast<std::time_t>(info.created_ms / 1000))),
          std::to_string(info.model_steps + info.tool_steps),
          outcome_text(info),
          excerpt(about, 60)};
}

Output run_runs(const Arguments& arguments) {
  const std::vector<RunInfo> runs = chosen_runs(arguments);
  const std::size_t limit = arguments.integer("--limit", 1, 1'000'000'000)
                                .value_or(arguments.has("--json") ? runs.size() : default_rows);
  Json list = Json::array();
  std::vector<std::vector<std::string>> rows = {{"run", "name", "kind", "when", "steps", "outcome"}};
  for (std::size_t i = 0; i < std::min(limit, runs.size()); ++i) {
    arguments.has("--json") ? list.push_back(info_json(runs[i])) : rows.push_back(row_of(runs[i]));
  }
  std::string text = runs.empty() ? "No runs in " + arguments.store_path().string() + ".\n" : columns(rows);
  if (runs.size() > limit) text += fmt::format("and {} more; --limit shows them.\n", runs.size() - limit);
  return {{{"runs", std::move(list)}}, text};
}

}  // namespace

Command runs_command() {
  return {"runs",
          "List the stored runs, newest first",
          {"elsewise runs --failed --tag task=refund", "elsewise runs --of refund-bug"},
          {{"--passed", "", "Only runs that passed"},
           {"--failed", "", "Only runs that failed"},
           {.name = "--tag", .value = "KEY=VALUE", .help = "Only runs with this tag", .repeats = true},
           {"--name", "TEXT", "Only runs with this in their name"},
           {"--model", "TEXT", "Only runs with this in their model's name"},
           {"--of", "RUN", "The forks and trials of this run"},
           {"--trials", "", "Include the trials of experiments"},
           {"--limit", "N", "Show this many (default: 50, or all with --json)"}},
          run_runs};
}

}  // namespace elsewise
