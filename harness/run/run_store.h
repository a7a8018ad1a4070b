// Runs in the store. A recording grows by one small commit a step. A trial is stored whole, less what it
// took from its parent.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/run/run.h"
#include "snapshots/store.h"

namespace elsewise {

/// Sixteen random hex digits.
std::string new_id();
std::int64_t now_ms();

/// Writes everything about a run but its steps; call it before the first step and again at the end.
void save_header(Store& store, const Run& run);
/// Adds a step to a run, or replaces the one with its id.
void save_step(Store& store, std::string_view run_id, const Step& step);
/// Writes a whole run in one commit, less the steps that it shares with its parent.
void save_run(Store& store, const Run& run);

/// Adds a step to the counts, the usage and the model in `info`.
void count_step(RunInfo& info, const Step& step);

/// The run with this name (the newest, if several have it) or id prefix, or an error that suggests one.
RunInfo find_run(Store& store, std::string_view name_or_id);
std::optional<RunInfo> find_run_by_key(Store& store, std::string_view key);
/// Newest first.
std::vector<RunInfo> list_runs(Store& store, const std::vector<RunKind>& kinds);
/// The forks and trials of a run, newest first.
std::vector<RunInfo> list_children(Store& store, std::string_view id);

Run load_run(Store& store, std::string_view name_or_id);

}  // namespace elsewise
