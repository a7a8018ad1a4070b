#include "harness/experiment/todays_code.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/replay/launch.h"
#include "snapshots/snapshot.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr std::size_t max_fingerprinted_entries = 20000;

std::string stamp(const fs::path& file) {
  std::error_code gone;
  return fmt::format("{} {} {}\n", file.string(), fs::file_size(file, gone),
                     fs::last_write_time(file, gone).time_since_epoch().count());
}

void stamp_sources(const fs::path& folder, std::set<std::string>& stamps) {
  std::error_code unreadable;
  std::size_t seen = 0;
  for (fs::recursive_directory_iterator entry(folder, unreadable), end; entry != end;
       entry.increment(unreadable)) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || name.starts_with("elsewise-") || name == "node_modules" ||
        name == "__pycache__") {
      entry.disable_recursion_pending();
    } else if (is_source(name)) {
      stamps.insert(stamp(entry->path()));
    }
    if (++seen == max_fingerprinted_entries) return;
  }
}

/// The files that the commands name outside the workspace.
std::set<fs::path> outside_files(const Setting& setting) {
  const fs::path& workspace = setting.originals.front();
  std::set<fs::path> files;
  Launch launch = setting.launch;
  // An imported run's server is a shell command, and without one its workspace is in no snapshot.
  const bool is_snapshotted = !setting.log || !launch.command.empty();
  if (setting.log) launch.command = split(replace_all(command_line(launch.command), "'", ""), ' ');
  for (const std::string& word : command_words(launch)) {
    const fs::path path = (workspace / word).lexically_normal();
    std::error_code unusable;
    if (!(is_snapshotted && is_within(path, workspace)) && fs::is_regular_file(path, unusable))
      files.insert(path);
  }
  return files;
}

}  // namespace

std::vector<std::string> command_words(const Launch& launch) {
  std::vector<std::string> words = split(replace_all(launch.grade, "'", ""), ' ');
  words.insert(words.end(), launch.command.begin(), launch.command.end());
  return words;
}

SortedFiles use_todays_code(Store& store, Run& run, const fs::path& workspace, const KnownPaths& known,
                            const Secrets& secrets) {
  const bool all_is_data = known.code.empty() && std::ranges::count(known.state, ".") > 0;
  if (all_is_data) return {};
  const Hash today =
      Workspace(store, workspace, {.exclude = run.launch.exclude, .secrets = &secrets}).capture();
  SortedFiles sorted = sort_changed_files(store, run, today, known);
  std::map<fs::path, std::optional<std::string>> files;
  for (const fs::path& path : sorted.code) files[path] = read_snapshot_file(store, today, path);
  std::map<Hash, Hash> edited;
  for (Snapshot* snapshot : snapshots_of(run)) {
    Hash& hash = snapshot->folders.front();
    if (!edited.contains(hash)) edited[hash] = edit_snapshot(store, hash, files);
    hash = edited[hash];
  }
  return sorted;
}

std::string fingerprint(const Run& run, const Setting& setting, const Upstreams& upstreams) {
  Launch today;
  note_variables(today, present_variables(), upstreams);
  std::set<std::string> stamps = {command_line(setting.launch.command), setting.launch.grade,
                                  run.initial.folders.front().hex()};
  for (const auto& [name, value] : today.variables) stamps.insert(name + '=' + value);
  for (const auto& [path, content] : setting.grader_files) stamps.insert(path.string() + content);

  const fs::path& workspace = setting.originals.front();
  if (setting.log) stamps.insert(setting.log->model);
  std::set<fs::path> source_folders;
  for (const fs::path& file : outside_files(setting)) {
    stamps.insert(stamp(file));
    if (is_source(file)) source_folders.insert(file.parent_path());
  }
  for (const std::string& entry : split(today.variables["PYTHONPATH"], ':')) {
    const fs::path folder = (workspace / entry).lexically_normal();
    if (!is_within(folder, workspace)) source_folders.insert(folder);
  }
  for (const fs::path& folder : source_folders) stamp_sources(folder, stamps);
  return sha256(fmt::format("{}", fmt::join(stamps, "\n"))).hex();
}

std::string outside_code_digest(const Setting& setting) {
  std::set<std::string> digests;
  for (const fs::path& script : outside_files(setting)) {
    if (!is_source(script.filename())) continue;
    for (const fs::directory_entry& beside : fs::directory_iterator(script.parent_path())) {
      if (beside.is_regular_file() && is_source(beside.path().filename()))
        digests.insert(sha256(read_file(beside.path())).hex());
    }
  }
  return sha256(fmt::format("{}", fmt::join(digests, ""))).hex();
}

}  // namespace elsewise
