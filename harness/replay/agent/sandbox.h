// The file system that a trial sees, built with bubblewrap: the machine read-only, a disposable home and
// /tmp, and the trial's own copies of the workspace where the originals were. A read-only mount does not
// stop a connection to a Unix socket, so the host's sockets are covered one by one.
#pragma once

#include <string>
#include <vector>

#include "harness/replay/agent/process.h"

namespace elsewise {

struct Mount {
  fs::path source;
  fs::path target;
  bool writable = false;
};

/// True if a program's output has an error that only a sandbox is likely to have caused.
bool blames_sandbox(std::string_view output);

class Sandbox {
 public:
  /// Refuses, saying why, if this machine cannot make one.
  Sandbox();

  /// The same process inside the sandbox, with these mounts made in order. The caller gives it a network.
  /// `mentioned` are further words, beside its command and variables, that may name files which it needs.
  [[nodiscard]] ProcessSpec wrap(ProcessSpec spec, const std::vector<Mount>& mounts,
                                 const std::vector<std::string>& mentioned) const;

  /// The folders of a sandbox that may be on a disposable file system.
  [[nodiscard]] std::vector<fs::path> disposable_folders() const;

 private:
  /// What bubblewrap says against starting a shell, or nothing.
  [[nodiscard]] std::string objection() const;

  Variables present_ = present_variables();
  fs::path program_;
  fs::path home_;
  bool overlays_ = true;
};

}  // namespace elsewise
