// Reading a log and storing it cost about the same, so they run on two threads, with a few batches between.
#pragma once

#include <functional>

#include "harness/formats/trajectories/run_builder.h"
#include "support/secrets.h"

namespace elsewise {

/// Runs `read` on another thread and passes what it builds, with credentials masked, to `destination` on
/// this one. An error on either side stops both and is thrown here.
void relay(const std::function<void(RunSink&)>& read, const Secrets& secrets, RunSink& destination);

}  // namespace elsewise
