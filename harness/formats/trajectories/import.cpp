#include "harness/formats/trajectories/import.h"

#include <algorithm>
#include <array>

#include "harness/formats/trajectories/reader.h"
#include "harness/formats/trajectories/recording.h"
#include "harness/formats/trajectories/relay.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

struct Candidate {
  fs::path path;
  fs::path name;
  bool was_named = false;  // rather than found in a folder
};

/// Files in a folder are named by their path within it, since many tools give all theirs one name.
std::vector<Candidate> candidates_at(const fs::path& path) {
  if (!fs::is_directory(path)) return {{path, path.filename(), true}};
  std::vector<Candidate> found;
  for (fs::recursive_directory_iterator entry(path), end; entry != end; ++entry) {
    if (entry->path().filename().native().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      found.push_back({entry->path(), entry->path().lexically_relative(path)});
    }
  }
  std::ranges::sort(found, {}, &Candidate::path);
  return found;
}

/// Opening one of a store's own files a second time would drop its locks.
bool is_part_of(const Store& store, const fs::path& path) {
  std::error_code absent;
  return std::ranges::any_of(std::array{"", "-wal", "-shm"}, [&](const char* ending) {
    return fs::equivalent(path, store.path().string() + ending, absent);
  });
}

std::string run_name(fs::path name) {
  if (name.extension() == ".gz") name.replace_extension();
  name.replace_extension();
  if (name.extension() == ".traj") name.replace_extension();
  return name.string();
}

void import_log(Store& store, const Candidate& candidate, const Tags& tags, ImportedFile& file) {
  Secrets secrets(present_variables());
  RunWriter writer(store, run_name(candidate.name), tags);
  bool recognised = false;
  relay([&](RunSink& sink) { recognised = read_runs(file.path, sink, file.problems, secrets); }, secrets,
        writer);
  if (!recognised) {
    // A log that was cut short cannot be recognised either, and must not be passed over.
    const bool is_damaged = file.problems.count > 0 &&
                            file.problems.first[0].what.starts_with("not valid JSON") &&
                            file.path.filename().native().find(".json") != std::string::npos;
    file.is_skipped = !candidate.was_named && !is_damaged;
    throw bad_input(file.problems.count == 0 ? "it holds no records"
                                             : "it is in no format that Elsewise knows");
  }
  std::vector<ImportedRun> runs = writer.finish();
  if (std::ranges::all_of(
          runs, [](const ImportedRun& run) { return run.info.model_steps + run.info.tool_steps == 0; }))
    throw bad_input("it holds no model call and no tool call");
  if (writer.empty_runs() > 0)
    file.problems.add("the whole file",
                      counted(writer.empty_runs(), "run") + " with no step and no outcome left out");
  file.runs = std::move(runs);
}

}  // namespace

std::vector<ImportedFile> import_paths(Store& store, const std::vector<fs::path>& paths, const Tags& tags) {
  std::vector<ImportedFile> files;
  for (const fs::path& path : paths) {
    for (const Candidate& candidate : candidates_at(path)) {
      if (is_part_of(store, candidate.path)) continue;
      ImportedFile& file = files.emplace_back(ImportedFile{candidate.path});
      try {
        store.transaction([&] {
          if (!is_store_file(file.path)) return import_log(store, candidate, tags, file);
          file.runs = read_recording(file.path, store);
        });
      } catch (const Error& error) {
        file.runs.clear();
        file.error = error.what();
        if (!error.remedy().empty()) file.error += ". " + error.remedy();
      }
    }
  }
  return files;
}

}  // namespace elsewise
