#include "harness/formats/trajectories/import.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "support/text.h"
#include "tools/cli/command.h"

namespace elsewise {
namespace {

constexpr std::size_t max_listed_files = 30;

Json run_json(const ImportedRun& run, const ImportedFile& file) {
  Json json = {{"run", run.info.id},
               {"name", run.info.name},
               {"file", file.path.string()},
               {"model_calls", run.counts.model_calls},
               {"tool_calls", run.counts.tool_calls},
               {"tool_results", run.counts.tool_results},
               {"new", run.arrival != Arrival::known},
               {"tags", run.info.tags},
               {"outcome", nullptr}};
  if (const auto& outcome = run.info.outcome) {
    json["outcome"] = {{"passed", outcome->passed}};
    if (outcome->score) json["outcome"]["score"] = *outcome->score;
  }
  return json;
}

Json report_json(const std::vector<ImportedFile>& files) {
  Json json = {{"runs", Json::array()},   {"added", 0},
               {"not_understood", 0},     {"problems", Json::array()},
               {"errors", Json::array()}, {"skipped", Json::array()}};
  std::size_t added = 0;
  std::size_t not_understood = 0;
  for (const ImportedFile& file : files) {
    const std::string path = file.path.string();
    if (file.is_skipped) {
      json["skipped"].push_back(path);
      continue;
    }
    for (const ImportedRun& run : file.runs) json["runs"].push_back(run_json(run, file));
    added += std::ranges::count(file.runs, Arrival::added, &ImportedRun::arrival);
    not_understood += file.problems.count;
    for (const auto& [place, what] : file.problems.first)
      json["problems"].push_back({{"file", path}, {"place", place}, {"problem", what}});
    if (!file.error.empty()) json["errors"].push_back({{"file", path}, {"error", file.error}});
  }
  json["added"] = added;
  json["not_understood"] = not_understood;
  return json;
}

std::vector<std::string> file_row(const ImportedFile& file) {
  CallCounts total;
  for (const ImportedRun& run : file.runs) {
    total = {total.model_calls + run.counts.model_calls, total.tool_calls + run.counts.tool_calls,
             total.tool_results + run.counts.tool_results};
  }
  const std::string& first = file.runs.front().info.name;
  return {file.path.string(), counted(total.model_calls, "model call"),
          counted(total.tool_calls, "tool call"),
          file.runs.size() == 1 ? first : fmt::format("{} to {}", first, file.runs.back().info.name)};
}

std::string report_text(const std::vector<ImportedFile>& files) {
  std::map<Arrival, long long> runs;
  std::vector<std::vector<std::string>> rows;
  for (const ImportedFile& file : files) {
    for (const ImportedRun& run : file.runs) ++runs[run.arrival];
    if (!file.runs.empty()) rows.push_back(file_row(file));
  }
  std::string text = "Added " + counted(runs[Arrival::added], "run");
  if (runs[Arrival::grown] > 0) text += fmt::format("; {} grew", runs[Arrival::grown]);
  if (runs[Arrival::known] > 0) text += fmt::format("; {} already in the store", runs[Arrival::known]);
  const long long unlisted = std::ssize(rows) - static_cast<long long>(max_listed_files);
  if (unlisted > 0) rows.resize(max_listed_files);
  text += ".\n" + columns(rows);
  if (unlisted > 0) text += fmt::format("  and {}\n", counted(unlisted, "more file"));
  if (const auto skipped = std::ranges::count(files, true, &ImportedFile::is_skipped); skipped > 0)
    text += fmt::format("Passed over {} in no known format; --json lists them.\n", counted(skipped, "file"));
  return text;
}

std::string complaints(const ImportedFile& file) {
  const std::string path = file.path.string();
  std::string text =
      file.error.empty() ? "" : fmt::format("elsewise: cannot import {}: {}\n", path, file.error);
  if (file.problems.count > 0)
    text += fmt::format("{}: {} not understood\n", path,
                        counted(static_cast<long long>(file.problems.count), "part"));
  for (const auto& [place, what] : file.problems.first)
    text += fmt::format("  {}: {}\n", place, excerpt(what, 160));
  return text;
}

Output import_files(const Arguments& arguments) {
  const std::vector<std::string> names = arguments.texts("PATH");
  for (const std::string& name : names) {
    if (!fs::exists(name)) throw bad_input("there is no file or folder " + name);
  }
  const Tags tags = arguments.pairs("--tag");
  Store store(arguments.store_path(), Store::Open::or_create);
  const std::vector<ImportedFile> files = import_paths(store, {names.begin(), names.end()}, tags);
  for (const ImportedFile& file : files) {
    if (!file.is_skipped) write_all(STDERR_FILENO, printable(complaints(file)));
  }
  Output output{report_json(files), report_text(files)};
  if (!output.json["errors"].empty()) {
    output.status = static_cast<int>(Status::bad_input);
  } else if (output.json["runs"].empty()) {
    throw bad_input("no file there is a log in a format that Elsewise knows",
                    "docs/importing.md lists the formats.");
  }
  return output;
}

}  // namespace

Command import_command() {
  return {"import",
          "Store the runs in other tools' logs, transcripts and traces",
          {"elsewise import results/gpt-4o-airline.json",
           "elsewise import ~/.claude/projects/shop --tag team=web"},
          {{"PATH", "", "Files, or folders to search; each file's format is recognised", true, true},
           {"--tag", "K=V", "Label every run", false, true}},
          import_files};
}

}  // namespace elsewise
