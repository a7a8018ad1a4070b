#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/replay/agent/open_hosts.h"
#include "harness/replay/agent/sandbox.h"
#include "harness/replay/imported/log_setting.h"
#include "harness/replay/upstreams.h"
#include "harness/run/run.h"
#include "snapshots/store.h"

namespace elsewise {

/// What all lanes share. It must outlive them.
struct Site {
  Store& store;
  Upstreams& upstreams;
  Secrets& secrets;
  const Sandbox* sandbox = nullptr;  // null runs trials without one
  std::vector<OpenHost> open_hosts;
  bool shortcuts = true;  // otherwise every trial gets a new process and a new copy of the workspace
};

/// A recording as it is to be rerun here.
struct Setting {
  Launch launch;
  std::vector<fs::path> originals;  // where the launch's folders are today
  std::vector<Mount> left_out;      // shown read-only, from the originals
  /// Today's copies of the grader's own files, used where a trial leaves them as it found them.
  std::map<fs::path, std::string> grader_files;
  Seconds time_limit{};
  /// Set for an imported run. The launch's command, if it has one, is then an MCP server and no agent.
  std::optional<LogSetting> log;
};

}  // namespace elsewise
