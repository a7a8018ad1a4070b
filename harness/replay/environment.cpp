#include "harness/replay/environment.h"

#include <algorithm>

#include "snapshots/snapshot.h"
#include "support/error.h"

namespace elsewise {

Environment::Environment(Store& store, const Launch& launch, const std::vector<fs::path>& places,
                         const Secrets& secrets, const std::vector<fs::path>& originals)
    : store_(store), secrets_(secrets) {
  for (std::size_t i = 0; i < places.size(); ++i) {
    WorkspaceOptions options{.secrets = &secrets};
    if (i == 0) options.exclude = launch.exclude;
    if (!originals.empty()) options.link_left_out_to = originals.at(i);
    folders_.push_back(std::make_unique<Workspace>(store, places[i], std::move(options)));
  }
}

std::vector<Hash> Environment::capture() {
  std::vector<Hash> snapshots;
  snapshots.reserve(folders_.size());
  for (const auto& folder : folders_) snapshots.push_back(folder->capture());
  return snapshots;
}

void Environment::restore(const std::vector<Hash>& snapshots,
                          const std::function<std::vector<OpenFile>()>& open_files,
                          const std::vector<fs::path>& seen_as) {
  std::optional<std::vector<OpenFile>> open;  // looked up only if a file has to be replaced
  for (std::size_t i = 0; i < folders_.size(); ++i) {
    const IsOpen is_open = [&](const fs::path& file) {
      if (!open) open = open_files();
      return std::ranges::find(*open, seen_as.at(i) / file, &OpenFile::name) != open->end();
    };
    try {
      folders_[i]->restore(snapshots.at(i), open_files ? is_open : IsOpen());
    } catch (const Error&) {
      if (!open) throw;
      rewrite_logs(snapshots[i], seen_as.at(i), *open);
      folders_[i]->restore(snapshots[i], is_open);
    }
  }
}

/// A file that is only appended to has no position to spoil, so it can be rewritten where it is.
void Environment::rewrite_logs(const Hash& snapshot, const fs::path& seen_as,
                               const std::vector<OpenFile>& open) {
  for (const OpenFile& file : open) {
    const auto has_position = [&](const OpenFile& other) {
      return other.name == file.name && other.appended.empty();
    };
    if (!is_within(file.name, seen_as) || std::ranges::any_of(open, has_position)) continue;
    if (auto content = read_snapshot_file(store_, snapshot, file.name.lexically_relative(seen_as))) {
      secrets_.reveal(*content);
      write_file(file.appended, *content);
    }
  }
}

}  // namespace elsewise
