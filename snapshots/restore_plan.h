// A restore is planned in full before anything is touched, so that a refusal leaves the folder as it was.
// Planning a second time is the check: it must find nothing left to do.
#pragma once

#include <string>
#include <vector>

#include "snapshots/mirror.h"
#include "snapshots/workspace.h"

namespace elsewise {

struct Action {
  enum class Type {
    erase,
    create,
    copy_over,  // an open database
    set_mode_and_time,
  };
  Type type;
  std::string path;
  Entry entry;
};

struct Restore {
  Store& store;
  Mirror& mirror;
  const IsOpen& is_open;
  const std::optional<fs::path>& link_left_out_to;
};

/// What turns the surveyed folder into the snapshot, in order. Nodes that already agree take the snapshot's
/// entries. When `checking`, times do not count, since a file system may round them.
std::vector<Action> plan_restore(const Restore& restore, const Hash& snapshot, bool checking);
void carry_out(const Restore& restore, const std::vector<Action>& actions);

}  // namespace elsewise
