#include "tools/cli/command.h"

// Each name X stands for `Command X_command()`, defined in commands/X.cpp.
// clang-format off
#define ELSEWISE_COMMANDS(X) \
  /* Runs */ \
  X(record) \
  X(runs) \
  X(show) \
  X(diff) \
  X(replay) \
  /* Experiments */ \
  X(fork) \
  X(effect) \
  X(blame) \
  /* Suites */ \
  X(test) \
  X(faults) \
  X(worker) \
  /* Other tools' runs */ \
  X(import) \
  X(export) \
  X(crosscheck) \
  /* Logs */ \
  X(estimate) \
  /* Graphs and policies */ \
  X(graph) \
  X(policy) \
  /* Viewing */ \
  X(view) \
  X(report) \
  /* Attaching */ \
  X(mcp) \
  /* The store */ \
  X(verify) \
  X(merge) \
  X(gc) \
  /* The shell */ \
  X(completion) \
  /* The end of the list */
// clang-format on

namespace elsewise {

#define ELSEWISE_DECLARE(name) Command name##_command();
ELSEWISE_COMMANDS(ELSEWISE_DECLARE)

std::vector<Command> all_commands() {
#define ELSEWISE_LIST(name) name##_command(),
  return {ELSEWISE_COMMANDS(ELSEWISE_LIST)};
}

}  // namespace elsewise
