// Whether a trial has left anything in its sandbox that a restore cannot undo: a process, or a file in one
// of the disposable file systems. This is asked after every trial, so what it looks at is kept open.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/files.h"

namespace elsewise {

class Leftovers {
 public:
  /// Notes the present state of the sandbox that this process is in. The folders are named as it sees them.
  Leftovers(int pid, const std::vector<fs::path>& scratch_folders);

  /// False if a file is there already, since that could be changed without any count showing it.
  [[nodiscard]] bool can_tell() const;
  [[nodiscard]] bool any() const { return look() != at_first_; }

 private:
  struct State {
    std::optional<std::vector<std::string>> processes;  // and the other entries of /proc
    std::uint64_t blocks = 0;
    std::vector<std::uint64_t> files;

    bool operator==(const State&) const = default;
  };

  [[nodiscard]] State look() const;

  Descriptor proc_;
  std::vector<Descriptor> scratch_;
  State at_first_;
};

}  // namespace elsewise
