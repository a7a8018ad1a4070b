// Where a lane's processes run: its copies of the recorded folders, and the sandbox around them. The copies
// outlive a trial, so that setting up the next costs only what the last one changed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/replay/agent/shell.h"
#include "harness/replay/environment.h"
#include "harness/replay/site.h"

namespace elsewise {

class Room {
 public:
  explicit Room(const Site& site);

  /// Makes the copies equal to the snapshot, while nothing runs. The setting must outlive its use.
  void set_up(const Setting& setting, const std::vector<Hash>& folders);
  /// The same under a running agent.
  void restore(const std::vector<Hash>& folders, const Process& agent);
  std::vector<Hash> capture() { return environment_->capture(); }

  [[nodiscard]] const Site& site() const { return site_; }
  [[nodiscard]] const Setting& setting() const { return *setting_; }
  [[nodiscard]] bool sandboxed() const { return site_.sandbox != nullptr; }
  [[nodiscard]] const fs::path& workspace() const { return copies_.front(); }
  /// A file that the harness hands in, such as a socket, and its path as a process in the room finds it.
  [[nodiscard]] fs::path handed_in(const char* name) const { return root_.path() / "box" / name; }
  [[nodiscard]] fs::path seen_inside(const char* name) const;

  /// A command with the recording's folder and variables.
  [[nodiscard]] ProcessSpec spec_for(std::vector<std::string> command) const;
  /// The network must outlive the start of the process.
  [[nodiscard]] ProcessSpec confined(ProcessSpec spec, const PrivateNetwork& network) const;
  [[nodiscard]] ShellResult run_shell(const std::string& command, const std::string& input) const;

 private:
  const Site& site_;
  TemporaryFolder root_;
  const Setting* setting_ = nullptr;
  std::vector<fs::path> copies_;
  std::optional<Environment> environment_;
};

}  // namespace elsewise
