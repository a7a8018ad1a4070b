#include "harness/replay/supervision.h"

#include <fmt/format.h>

#include "harness/replay/agent/interrupt.h"
#include "harness/run/run_store.h"

namespace elsewise {

std::optional<int> supervise(const WaitForExit& wait_for, Session& session,
                             std::optional<Seconds> time_limit) {
  const auto start = std::chrono::steady_clock::now();
  while (!session.stopped()) {
    if (const std::optional<int> status = wait_for(std::chrono::milliseconds(20))) {
      session.stop(Ending::exited);
      return status;
    }
    if (interrupted()) session.stop(Ending::interrupted, "it was interrupted");
    if (time_limit && std::chrono::steady_clock::now() - start > *time_limit) {
      session.stop(Ending::timed_out,
                   fmt::format("the run reached its limit of {:g} seconds", time_limit->count()));
    }
  }
  return std::nullopt;
}

Findings conclude(Run& run, SessionEnd end) {
  std::ranges::move(end.new_steps, std::back_inserter(run.steps));
  number_steps(run.steps);
  for (const Step& step : run.steps) count_step(run.info, step);
  run.info.ending = end.ending;
  run.info.problem = std::move(end.problem);
  run.info.outcome = std::move(end.outcome);
  run.info.live_calls = end.live_calls;
  run.final.state = std::move(end.state);
  return std::move(end.findings);
}

}  // namespace elsewise
