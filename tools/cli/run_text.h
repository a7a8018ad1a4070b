// Runs as people read them.
#pragma once

#include <string>
#include <vector>

#include "harness/run/run.h"

namespace elsewise {

/// "passed", "failed (score 0.4)", "not graded", "broken"...
std::string outcome_text(const RunInfo& info);
/// "run refund-bug: 9 steps, failed", and on further lines any problem and what the grader printed.
std::string run_summary(const Run& run);
/// What a step asked and answered, in full, on one line or more.
std::string step_content(const Step& step);
/// A row for `columns`: number, kind, name, source and content.
std::vector<std::string> step_row(const Step& step);
/// A table of the steps from number `first` on.
std::string steps_text(const Run& run, int first = 1);

}  // namespace elsewise
