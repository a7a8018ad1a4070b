// What recording and rerunning share: the watch over the agent, and the run that its session leaves.
#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "harness/replay/session/session.h"

namespace elsewise {

using WaitForExit = std::function<std::optional<int>(std::chrono::milliseconds)>;

/// Waits until the agent exits, the session stops, time runs out or the user interrupts, and leaves the
/// session stopped. Returns the exit status, if there was one.
std::optional<int> supervise(const WaitForExit& wait_for, Session& session,
                             std::optional<Seconds> time_limit);

/// Fills in a run from its session's end: its steps, their counts, and how it ended. Returns the rest.
Findings conclude(Run& run, SessionEnd end);

}  // namespace elsewise
