#include "harness/experiment/todays_code.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "harness/replay/launch.h"
#include "snapshots/snapshot.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr std::size_t max_fingerprinted_entries = 20000;

bool is_source(const fs::path& path) {
  constexpr std::array<std::string_view, 18> extensions = {
      ".py", ".js",   ".mjs", ".cjs", ".ts",    ".tsx",    ".sh",   ".rb",     ".go",
      ".rs", ".java", ".pl",  ".j2",  ".jinja", ".jinja2", ".tmpl", ".prompt", ".prompty"};
  return std::ranges::find(extensions, path.extension().native()) != extensions.end() ||
         lower(path.string()).find("prompt") != std::string::npos;
}

template <class RunType>
auto snapshots_of(RunType& run) {
  std::vector snapshots = {&run.initial};
  for (auto& step : run.steps) {
    if (!step.after.folders.empty()) snapshots.push_back(&step.after);
  }
  snapshots.push_back(&run.final);
  return snapshots;
}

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

}  // namespace

std::set<fs::path> changed_by_run(Store& store, const Run& run) {
  std::set<fs::path> paths;
  Hash before = run.initial.folders.front();
  for (const Snapshot* snapshot : snapshots_of(run)) {
    const Hash& after = snapshot->folders.front();
    if (after == before) continue;
    for (const FileChange& change : diff_snapshots(store, std::exchange(before, after), after))
      paths.insert(change.path);
  }
  return paths;
}

std::vector<fs::path> use_todays_code(Store& store, Run& run, const fs::path& workspace,
                                      const std::vector<fs::path>& state, const Secrets& secrets) {
  const Hash today =
      Workspace(store, workspace, {.exclude = run.launch.exclude, .secrets = &secrets}).capture();
  const std::set<fs::path> data = changed_by_run(store, run);
  std::map<fs::path, std::optional<std::string>> files;
  for (const FileChange& change : diff_snapshots(store, run.initial.folders.front(), today)) {
    const bool is_state =
        data.contains(change.path) || *change.path.begin() == ".git" ||
        std::ranges::any_of(state, [&](const fs::path& path) { return is_within(change.path, path); });
    const bool is_code = change.type == FileChange::Type::modified || is_source(change.path);
    if (change.kind == FileKind::file && is_code && !is_state)
      files[change.path] = read_snapshot_file(store, today, change.path);
  }
  std::map<Hash, Hash> edited;
  for (Snapshot* snapshot : snapshots_of(run)) {
    Hash& hash = snapshot->folders.front();
    if (!edited.contains(hash)) edited[hash] = edit_snapshot(store, hash, files);
    hash = edited[hash];
  }
  std::vector<fs::path> paths;
  paths.reserve(files.size());
  for (const auto& [path, content] : files) paths.push_back(path);
  return paths;
}

std::string fingerprint(const Run& run, const Setting& setting, const Upstreams& upstreams) {
  Launch today;
  note_variables(today, present_variables(), upstreams);
  std::set<std::string> stamps = {command_line(setting.launch.command), setting.launch.grade,
                                  run.initial.folders.front().hex()};
  for (const auto& [name, value] : today.variables) stamps.insert(name + '=' + value);
  if (setting.grader_script) stamps.insert(setting.grader_script->second);

  const fs::path& workspace = setting.originals.front();
  const auto outside = [&](const std::string& word) {
    const fs::path path = (workspace / word).lexically_normal();
    std::error_code unusable;
    return !is_within(path, workspace) && fs::exists(path, unusable) ? std::optional(path) : std::nullopt;
  };
  std::vector<std::string> words = split(replace_all(setting.launch.grade, "'", ""), ' ');
  words.insert(words.end(), setting.launch.command.begin(), setting.launch.command.end());
  std::set<fs::path> source_folders;
  for (const std::string& word : words) {
    const auto path = outside(word);
    if (path && fs::is_regular_file(*path)) stamps.insert(stamp(*path));
    if (path && is_source(*path)) source_folders.insert(path->parent_path());
  }
  for (const std::string& entry : split(today.variables["PYTHONPATH"], ':')) {
    if (const auto path = outside(entry)) source_folders.insert(*path);
  }
  for (const fs::path& folder : source_folders) stamp_sources(folder, stamps);
  return sha256(fmt::format("{}", fmt::join(stamps, "\n"))).hex();
}

}  // namespace elsewise
