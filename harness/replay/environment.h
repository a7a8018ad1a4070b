#pragma once

#include <memory>
#include <vector>

#include "harness/replay/agent/process.h"
#include "harness/run/run.h"
#include "snapshots/workspace.h"

namespace elsewise {

/// The folders of a launch, or copies of them, captured and restored together.
class Environment {
 public:
  /// `places` are where the launch's folders are kept. Given `originals`, left-out paths link into them.
  Environment(Store& store, const Launch& launch, const std::vector<fs::path>& places, const Secrets& secrets,
              const std::vector<fs::path>& originals = {});

  std::vector<Hash> capture();
  /// `open_files`, if given, lists the files that a running agent holds, under the names in `seen_as`.
  void restore(const std::vector<Hash>& snapshots,
               const std::function<std::vector<OpenFile>()>& open_files = {},
               const std::vector<fs::path>& seen_as = {});

 private:
  void rewrite_logs(const Hash& snapshot, const fs::path& seen_as, const std::vector<OpenFile>& open);

  Store& store_;
  const Secrets& secrets_;
  std::vector<std::unique_ptr<Workspace>> folders_;
};

}  // namespace elsewise
