// What recording and rerunning share: the doors around a session, and the watch over the agent.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/doors/server.h"
#include "harness/replay/session/session.h"

namespace elsewise {

std::vector<Server::Service> doors_to(Session& session, Descriptor model_listener, std::string token,
                                      Descriptor sdk_listener);

using WaitForExit = std::function<std::optional<int>(std::chrono::milliseconds)>;

/// Waits until the agent exits, the session stops, time runs out or the user interrupts, and leaves the
/// session stopped. Returns the exit status, if there was one.
std::optional<int> supervise(const WaitForExit& wait_for, Session& session,
                             std::optional<Seconds> time_limit);

/// Fills in a run from its session's end: its steps, their counts, and how it ended. Returns the rest.
Findings conclude(Run& run, SessionEnd end);

}  // namespace elsewise
