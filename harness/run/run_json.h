// Runs as JSON: what `show --json` prints, a grader reads and the viewer draws.
#pragma once

#include "harness/run/run.h"
#include "support/json.h"

namespace elsewise {

/// Null where there is none.
Json outcome_json(const std::optional<Outcome>& outcome);
Json info_json(const RunInfo& info);
Json message_json(const Message& message);
Json step_json(const Step& step);
/// The info, the command, the numbered steps, the last reply and the declared state at the end.
Json run_json(const Run& run);

}  // namespace elsewise
