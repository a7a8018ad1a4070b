#include "harness/formats/trajectories/recording.h"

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
