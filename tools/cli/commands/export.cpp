#include "harness/formats/trajectories/export.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "harness/formats/trajectories/recording.h"
#include "harness/formats/trajectories/run_table.h"
#include "harness/run/run_store.h"
#include "snapshots/maintenance.h"
#include "support/text.h"
#include "tools/cli/command.h"

namespace elsewise {
namespace {

std::string format_from(const Arguments& arguments) {
  const std::vector<std::string> formats = {"atif", "otlp", "table", "recording"};
  if (const auto typed = arguments.text("--format")) {
    const std::string format = lower(*typed) == "csv" ? "table" : lower(*typed);
    if (std::ranges::find(formats, format) != formats.end()) return format;
    throw bad_input(fmt::format("--format cannot be '{}'", *typed), suggest(*typed, formats));
  }
  const std::string name = lower(arguments.text("--output").value_or(".json"));
  if (name.ends_with(".csv")) return "table";
  if (name.ends_with(".otlp.json")) return "otlp";
  return name.ends_with(".json") || name.ends_with(".jsonl") ? "atif" : "recording";
}

std::vector<RunInfo> runs_from(const Arguments& arguments, Store& store) {
  std::vector<RunInfo> runs = arguments.has("RUN") ? std::vector<RunInfo>() : original_runs(store);
  for (const std::string& name : arguments.texts("RUN")) runs.push_back(find_run(store, name));
  for (const auto& [tag, value] : arguments.pairs("--tag")) {
    std::erase_if(runs,
                  [&](const RunInfo& run) { return !run.tags.contains(tag) || run.tags.at(tag) != value; });
  }
  if (runs.empty()) throw bad_input("there are no runs to export", "'elsewise runs' lists them.");
  return runs;
}

/// Several ATIF trajectories are written one a line, since the format has no list of its own.
std::string document(const std::string& format, Store& store, const std::vector<RunInfo>& runs) {
  if (format == "table") return RunTable(store, runs).csv();
  std::vector<std::string> parts;
  for (const RunInfo& info : runs) {
    const Run run = load_run(store, info.id);
    parts.push_back(format == "otlp" ? dump(otlp_resource_spans(run))
                                     : dump(atif_trajectory(run), runs.size() == 1 ? 2 : -1));
  }
  return format == "otlp" ? fmt::format("{{\"resourceSpans\":[{}]}}\n", fmt::join(parts, ",\n"))
                          : fmt::format("{}\n", fmt::join(parts, "\n"));
}

void save_recording(Store& store, const std::vector<RunInfo>& runs, const fs::path& path) {
  std::vector<std::string> ids;
  std::ranges::transform(runs, std::back_inserter(ids), &RunInfo::id);
  const TemporaryFolder folder;
  write_recording(store, ids, folder.path() / "recording");
  write_file(path, read_file(folder.path() / "recording"));
}

/// An export may replace an earlier one, but never a store with runs that would then be lost.
void protect_stores(const fs::path& path, const fs::path& store_path) {
  std::error_code absent;
  if (fs::equivalent(path, store_path, absent))
    throw bad_input("the output would overwrite the store itself");
  if (!is_store_file(path)) return;
  Store store(store_path, Store::Open::existing);
  for (const Record& record : Store(path, Store::Open::existing).find({})) {
    if (has_record(store, record.id)) continue;
    throw bad_input(
        fmt::format("{} holds run {}, which is not in the store and would be lost", path.string(), record.id),
        "Remove the file first, or name another.");
  }
}

Output export_runs(const Arguments& arguments) {
  const std::string format = format_from(arguments);
  const std::optional<std::string> path = arguments.text("--output");
  if (path) protect_stores(*path, arguments.store_path());
  Store store(arguments.store_path(), Store::Open::existing);
  const std::vector<RunInfo> runs = runs_from(arguments, store);
  Json json = {{"format", format}, {"runs", Json::array()}};
  for (const RunInfo& run : runs) json["runs"].push_back(run.id);

  if (path) {
    format == "recording" ? save_recording(store, runs, *path)
                          : write_file(*path, document(format, store, runs));
    json["file"] = *path;
    return {json, fmt::format("Wrote {} to {} ({}).\n", counted(std::ssize(runs), "run"), *path, format)};
  }
  if (format == "recording") throw bad_input("a recording is not text", "Name a file for it with -o.");
  const std::string text = document(format, store, runs);
  json["content"] = text;
  // A pipe gets the exact bytes; only a terminal needs control characters spelt out.
  if (arguments.has("--json") || ::isatty(STDOUT_FILENO) != 0) return {json, text};
  if (!write_all(STDOUT_FILENO, text) && errno != EPIPE) throw system_error("write the output");
  return {};
}

}  // namespace

Command export_command() {
  return {"export",
          "Write runs as ATIF, OTLP, a table, or a recording to share",
          {"elsewise export refund-bug -o refund-bug.elsewise",
           "elsewise export refund-bug --format otlp -o trace.json",
           "elsewise export --tag suite=airline -o runs.csv"},
          {{"RUN", "", "The runs (default: every recorded and imported one)", false, true},
           {"--format", "NAME",
            "atif, otlp, table or recording (default: by the ending: .json, .otlp.json, .csv, any other)"},
           {"-o,--output", "FILE", "Where to write (default: standard output)"},
           {"--tag", "K=V", "Only runs with this tag", false, true}},
          export_runs};
}

}  // namespace elsewise
