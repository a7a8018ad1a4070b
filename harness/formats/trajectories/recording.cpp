#include "harness/formats/trajectories/recording.h"

#include <array>
#include <fstream>
#include <ranges>

#include "harness/run/run_store.h"
#include "snapshots/maintenance.h"

namespace elsewise {
namespace {

CallCounts count_calls(const Run& run) {
  CallCounts counts;
  for (const Step& step : run.steps) {
    counts.model_calls += step.kind == StepKind::model && !step.is_error ? 1 : 0;
    counts.tool_calls += step.kind == StepKind::tool ? 1 : 0;
    counts.tool_results += step.kind == StepKind::tool && step.has_result ? 1 : 0;
  }
  return counts;
}

}  // namespace

bool is_store_file(const fs::path& path) {
  std::array<char, 72> bytes{};  // SQLite's header, to the end of its application id
  if (fs::is_regular_file(path)) std::ifstream(path, std::ios::binary).read(bytes.data(), bytes.size());
  const std::string_view header(bytes.data(), bytes.size());
  return header.starts_with("SQLite format 3") && header.ends_with("Else");
}

void write_recording(Store& store, const std::vector<std::string>& ids, const fs::path& path) {
  // Objects never change, so the variables are dropped in a copy, and what is still needed is copied again.
  const TemporaryFolder folder;
  Store stripped(folder.path() / "stripped.db", Store::Open::or_create);
  copy_records(store, stripped, ids);
  for (const Record& record : stripped.find({})) {
    Run run = load_run(stripped, record.id);
    run.launch.variables.clear();
    save_header(stripped, run);
  }
  Store file(path, Store::Open::or_create);
  copy_records(stripped, file, ids);
}

std::vector<ImportedRun> read_recording(const fs::path& path, Store& store) {
  Store file(path, Store::Open::existing);
  const std::vector<RunInfo> listed = list_runs(file, {RunKind::recording, RunKind::fork, RunKind::imported});
  std::vector<ImportedRun> runs;
  for (const RunInfo& info : std::views::reverse(listed)) {
    runs.push_back({info, count_calls(load_run(file, info.id)),
                    has_record(store, info.id) ? Arrival::known : Arrival::added});
  }
  merge(file, store);
  return runs;
}

}  // namespace elsewise
