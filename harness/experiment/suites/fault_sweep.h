// Tries every fault at every tool step of a run that passed, and ranks them by the harm they do.
#pragma once

#include <functional>

#include "harness/experiment/effect.h"
#include "harness/experiment/suites/faults.h"

namespace elsewise {

struct SweepOptions {
  std::vector<FaultKind> kinds;
  int pairs = 20;
  std::uint64_t seed = 0;
  int jobs = 1;
  std::function<void(std::size_t done, std::size_t total)> on_progress;
};

/// Gives {faults, complete, ...}, the most harmful first. The intervals hold together, at 95%.
Json sweep_faults(Lab& lab, const Subject& subject, const SweepOptions& options);
std::string sweep_text(const Json& sweep);

}  // namespace elsewise
