// What a run has and ATIF and OTLP have no field for. An export puts it where each format keeps extras, so
// that other tools read the file as usual and Elsewise reads the same run back.
#pragma once

#include "harness/formats/trajectories/run_builder.h"
#include "support/json.h"

namespace elsewise {

/// Its tags, its outcome and its total usage.
Json run_notes(const Run& run);
void read_run_notes(const Fields& notes, RunBuilder& run);

/// Its place, its time and whether it failed.
Json step_notes(const Step& step);
Occasion noted_occasion(const Fields& notes);
/// Adds the model call or the tool call that `notes` were written for.
void add_noted_reply(RunBuilder& run, Message reply, const Usage& usage, const Fields& notes);
void add_noted_tool(RunBuilder& run, ToolUse use, const Fields& notes);

}  // namespace elsewise
