#include "harness/experiment/suites/locate.h"

#include <algorithm>

#include "harness/experiment/suites/commands.h"
#include "harness/experiment/todays_code.h"
#include "harness/run/recording_file.h"
#include "harness/run/run_store.h"
#include "snapshots/maintenance.h"
#include "support/error.h"

namespace elsewise {
namespace {

fs::path folder_of(const Scenario& scenario) {
  return fs::canonical(fs::absolute(scenario.file).parent_path());
}

/// Returns the id of the one run that the file was written for; any others are its ancestors.
std::string import_recording(const fs::path& path, Store& store) {
  if (!is_store_file(path))
    throw bad_input(path.string() + " is not a recording",
                    "Write one with 'elsewise export RUN -o FILE.elsewise'.");
  const TemporaryFolder scratch;  // opening the file itself would leave side files in the user's checkout
  write_file(scratch.path() / "recording", read_file(path));
  Store file(scratch.path() / "recording", Store::Open::existing);
  std::vector<RunInfo> runs = list_runs(file, {RunKind::recording, RunKind::fork, RunKind::trial});
  std::erase_if(runs, [&](const RunInfo& info) { return !list_children(file, info.id).empty(); });
  if (runs.size() != 1)
    throw bad_input(path.string() + " must hold exactly one run that can be started again");
  copy_records(file, store, {runs.front().id});
  return runs.front().id;
}

/// The recorded workspace's scripts that the recorded commands name.
std::vector<fs::path> scripts_in_workspace(Store& store, const Run& run) {
  const fs::path& workspace = run.launch.folders.front();
  std::vector<fs::path> scripts;
  for (const std::string& word : command_words(run.launch)) {
    const fs::path path = (workspace / word).lexically_normal().lexically_relative(workspace);
    if (is_within(workspace / word, workspace) && is_source(path) &&
        read_snapshot_file(store, run.initial.folders.front(), path)) {
      scripts.push_back(path);
    }
  }
  return scripts;
}

/// Files by which a checkout of the workspace is known: the scripts that were run or, failing those, a few
/// of its source files.
std::vector<fs::path> landmarks(Store& store, const Run& run) {
  constexpr std::size_t enough = 3;
  std::vector<fs::path> paths = scripts_in_workspace(store, run);
  if (!paths.empty()) return paths;
  for (const FileEntry& file : list_snapshot(store, run.initial.folders.front())) {
    if (paths.size() < enough && file.kind == FileKind::file && is_source(file.path))
      paths.push_back(file.path);
  }
  return paths;
}

/// A checkout that holds the scenario comes before the recorded path, which may be another checkout.
std::optional<fs::path> find_workspace(Store& store, const fs::path& folder, const Run& run) {
  const fs::path& recorded = run.launch.folders.front();
  const std::vector<fs::path> scripts = landmarks(store, run);
  for (fs::path above = folder; above.has_relative_path(); above = above.parent_path()) {
    const auto is_there = [&](const fs::path& script) { return is_file(above / script); };
    if (above == recorded || (!scripts.empty() && std::ranges::all_of(scripts, is_there))) return above;
  }
  if (fs::is_directory(recorded)) return recorded;
  return std::nullopt;
}

void set_workspace(Store& store, const fs::path& folder, const Run& run, SubjectOptions& options) {
  if (options.workspace) {
    const fs::path named = folder / *options.workspace;
    if (!fs::is_directory(named)) throw bad_input("the workspace " + named.string() + " is not a folder");
    options.workspace = fs::canonical(named);
    return;
  }
  options.workspace = find_workspace(store, folder, run);
  if (options.workspace) return;
  if (std::ranges::count(options.state, ".") == 0 && !landmarks(store, run).empty()) {
    throw bad_input("the recorded workspace, " + run.launch.folders.front().string() +
                        ", held code and is not here, so today's version of it cannot be found",
                    "Say where it is with 'workspace:', or add 'state: .' if none of it is the agent's own.");
  }
  options.state = {"."};
}

}  // namespace

Run locate_run(Store& store, const Scenario& scenario) {
  const fs::path path = folder_of(scenario) / scenario.run;
  const bool looks_like_file = path.extension() == ".elsewise";
  if (looks_like_file && !is_file(path)) throw bad_input("there is no file " + path.string());
  Run run = load_run(store, is_file(path) ? import_recording(path, store) : scenario.run);
  if (run.launch.command.empty() || run.launch.folders.empty())
    throw bad_input("run " + scenario.run + " was imported, and has no agent to start again");
  return run;
}

SubjectOptions locate_code(Store& store, const Scenario& scenario, const Run& run) {
  const fs::path folder = folder_of(scenario);
  SubjectOptions options = scenario.subject;
  options.todays_code = true;
  set_workspace(store, folder, run, options);
  const fs::path workspace = options.workspace.value_or(run.launch.folders.front());
  const Rename from_workspace = [&](const std::string& word) -> std::optional<fs::path> {
    const fs::path path = (folder / word).lexically_normal();
    if (!is_file(path) || fs::path(word).is_absolute()) return std::nullopt;
    return is_within(path, workspace) ? path.lexically_relative(workspace) : path;
  };
  if (options.agent) options.agent = rename_files(*options.agent, from_workspace);
  if (options.grade) options.grade = rename_files(*options.grade, from_workspace);
  return options;
}

}  // namespace elsewise
