#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "snapshots/store.h"
#include "support/secrets.h"

namespace elsewise {

struct WorkspaceOptions {
  /// Paths relative to the folder that are left out, beside the store, `.env` files, virtual environments
  /// and `node_modules`. A snapshot notes only that they were there.
  std::vector<fs::path> exclude;
  /// Masked when files are captured and put back when they are restored. Must outlive the workspace.
  const Secrets* secrets = nullptr;
  /// A restore puts an empty mount point where a path was left out or, given this folder, a link into it.
  std::optional<fs::path> link_left_out_to;
};

/// Says whether a running agent holds this file, given relative to the folder, open.
using IsOpen = std::function<bool(const fs::path&)>;

/// A folder that is captured and restored many times, at a cost that follows what changed in between.
/// For one thread at a time.
class Workspace {
 public:
  Workspace(Store& store, const fs::path& folder, WorkspaceOptions options);
  ~Workspace();

  /// Stores the folder as it is now, writing nothing in it, and returns the snapshot's hash.
  Hash capture();

  /// Makes the folder equal to the snapshot, and checks that it is. Files whose content already agrees are
  /// not replaced. An open database is restored through SQLite; any other open file that would have to be
  /// replaced is a refusal. Give `is_open` exactly when an agent is running: without it, sockets are
  /// removed and databases get the snapshot's very bytes.
  void restore(const Hash& snapshot, const IsOpen& is_open = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace elsewise
