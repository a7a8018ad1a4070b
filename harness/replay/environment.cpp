#include "harness/replay/environment.h"

#include <algorithm>

namespace elsewise {

Environment::Environment(Store& store, const Launch& launch, const std::vector<fs::path>& places,
                         const Secrets& secrets, const std::vector<fs::path>& originals) {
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
                          const std::function<std::vector<fs::path>()>& open_files,
                          const std::vector<fs::path>& seen_as) {
  std::optional<std::vector<fs::path>> open;  // looked up only if a file has to be replaced
  for (std::size_t i = 0; i < folders_.size(); ++i) {
    const IsOpen is_open = [&](const fs::path& file) {
      if (!open) open = open_files();
      return std::ranges::find(*open, seen_as.at(i) / file) != open->end();
    };
    folders_[i]->restore(snapshots.at(i), open_files ? is_open : IsOpen());
  }
}

}  // namespace elsewise
