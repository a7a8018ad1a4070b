#pragma once

#include <string>
#include <vector>

#include "harness/replay/plan.h"

namespace elsewise {

/// Where an imported run stands at a fork, in the conversation that the fork is in.
struct LogPrefix {
  explicit LogPrefix(const Plan& plan);

  struct Owed {
    ToolCall call;
    int index = 0;
    const Step* logged = nullptr;  // its step in the log, unless the change made the call
  };

  int conversation = 0;
  std::vector<Message> history;
  const Step* last_reply = nullptr;
  std::vector<Owed> owed;           // calls of that reply whose results come after the fork
  std::vector<Message> next_input;  // what the log says next to the model, if it answers the same reply
};

/// The edits that aim past the fork, with their calls counted from there.
std::vector<Edit> edits_after_fork(const Plan& plan);

/// For a log that lacks its tools' definitions: those that it shows in use, with the arguments seen. Empty
/// for an agent that writes its commands as text.
std::string tools_in_use(const Run& log);

}  // namespace elsewise
