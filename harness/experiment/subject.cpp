#include "harness/experiment/subject.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/experiment/todays_code.h"
#include "harness/replay/launch.h"
#include "harness/replay/workspace_secrets.h"
#include "snapshots/snapshot.h"
#include "support/error.h"

namespace elsewise {
namespace {

constexpr int min_step_limit = 200;
constexpr Seconds min_time_limit{300};
/// A trial may take this many times the recording's steps and time.
constexpr int limit_factor = 10;

void check_trusted(const Run& run, const SubjectOptions& options) {
  const Launch& launch = run.launch;
  const bool all_typed = options.agent && (options.grade || launch.grade.empty());
  if (options.trusted || all_typed || launch.seal == seal_of(launch)) return;
  throw refusal(
      fmt::format("this run was recorded by someone else, or on another machine, and would run:\n  {}{}",
                  command_line(launch.command), launch.grade.empty() ? "" : "\n  " + launch.grade),
      "Pass --trust if you mean to run that.");
}

std::vector<Mount> left_out_mounts(Store& store, const Run& run, const std::vector<fs::path>& originals) {
  std::vector<Mount> mounts;
  for (std::size_t i = 0; i < originals.size(); ++i) {
    for (const FileEntry& entry : list_snapshot(store, run.initial.folders.at(i))) {
      if (entry.kind == FileKind::left_out)
        mounts.push_back({originals[i] / entry.path, run.launch.folders[i] / entry.path});
    }
  }
  return mounts;
}

Seconds recorded_time(const Run& run) {
  std::int64_t busy_ms = 0;
  for (const Step& step : run.steps) busy_ms += step.duration_ms;
  return std::chrono::milliseconds(busy_ms);
}

}  // namespace

Subject make_subject(const Site& site, Run run, const SubjectOptions& options,
                     std::optional<LogSetting> log) {
  Store& store = site.store;
  Secrets& secrets = site.secrets;
  if (!log && (options.tool_server || options.model)) {
    throw bad_input("--mcp and --ask are for imported runs; a recording has its own tools and model");
  }
  if (!log && (run.launch.command.empty() || run.launch.folders.empty())) {
    throw refusal("run " + run.info.id + " has no agent to start again");
  }
  check_trusted(run, options);
  Setting setting{.launch = run.launch, .originals = run.launch.folders, .log = std::move(log)};
  Launch& launch = setting.launch;
  if (options.workspace) setting.originals.front() = fs::canonical(*options.workspace);
  const fs::path& workspace = setting.originals.front();
  launch.command = options.agent.value_or(launch.command);
  learn_from_workspace(secrets, workspace);
  site.upstreams.fall_back_on(dotenv_of(workspace));
  if (options.grade) launch.grade = secrets.hidden(*options.grade);
  launch.seal = seal_of(launch);
  setting.time_limit =
      options.time_limit.value_or(std::max(min_time_limit, limit_factor * recorded_time(run)));

  Subject subject{
      .max_steps = options.max_steps.value_or(std::max(min_step_limit, limit_factor * step_count(run))),
      .todays_code = options.todays_code};
  if (options.todays_code) {
    subject.changed_files =
        use_todays_code(store, run, workspace, {options.code, options.state, command_words(launch)}, secrets);
  }
  setting.left_out = left_out_mounts(store, run, setting.originals);
  for (const fs::path& path : subject.changed_files.left_out) {
    launch.exclude.push_back(path);
    setting.left_out.push_back({workspace / path, launch.folders.front() / path});
  }
  if (options.grade) {
    const std::set<fs::path> agents_work = changed_by_run(store, run);
    for (const fs::path& file : grader_files_in(*options.grade, workspace)) {
      if (!agents_work.contains(file))
        setting.grader_files[file] = secrets.hidden(read_file(workspace / file));
    }
  }
  subject.fingerprint = fingerprint(run, setting, site.upstreams);
  subject.run = std::move(run);
  subject.setting = std::move(setting);
  return subject;
}

}  // namespace elsewise
