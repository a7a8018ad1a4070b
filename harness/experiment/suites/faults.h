// The ways in which a tool lets an agent down, as changes to a recorded run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/experiment/change.h"

namespace elsewise {

enum class FaultKind {
  error,      // the call fails, and has no effect
  timeout,    // the call has its effect, but the agent is told that it timed out
  empty,      // the result's type, with nothing in it
  truncated,  // the result's first half
  stale,      // what the tool answered earlier in the run
};

std::string_view name_of(FaultKind kind);
/// Reads names of kinds, or "all".
std::vector<FaultKind> parse_fault_kinds(const std::vector<std::string>& names);

struct Fault {
  FaultKind kind = FaultKind::error;
  Change change;
};

/// `base` with each fault that can befall the step. One that would change nothing is left out.
std::vector<Fault> faults_at(const Run& run, const Step& step, const std::vector<FaultKind>& kinds,
                             const Change& base = {});

}  // namespace elsewise
