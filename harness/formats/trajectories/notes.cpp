#include "harness/formats/trajectories/notes.h"

#include <limits>
#include <nlohmann/json.hpp>

namespace elsewise {
namespace {

int small_count(JsonSpan number) {
  return static_cast<int>(std::min<std::int64_t>(read_count(number), std::numeric_limits<int>::max()));
}

}  // namespace

Json run_notes(const Run& run) {
  const RunInfo& info = run.info;
  Json notes = {{"tags", info.tags},
                {"input_tokens", info.usage.input_tokens},
                {"output_tokens", info.usage.output_tokens}};
  if (!info.outcome) return notes;
  notes["passed"] = info.outcome->passed;
  if (info.outcome->score) notes["score"] = *info.outcome->score;
  if (!info.outcome->detail.empty()) notes["detail"] = info.outcome->detail;
  return notes;
}

void read_run_notes(const Fields& notes, RunBuilder& run) {
  RunInfo& info = run.run.info;
  info.tags.clear();
  for (const auto& [name, value] : notes["tags"].members()) info.tags[name.text()] = value.text();
  if (notes["passed"])
    info.outcome = Outcome{notes["passed"].is_true(), notes["score"].number(), notes["detail"].text()};
  run.total_usage = read_usage(notes);
  run.forget_waiting_calls();
}

Json step_notes(const Step& step) {
  Json notes = {{"step", step.number}, {"name", step.name}};
  if (step.conversation != 0) notes["conversation"] = step.conversation;
  if (step.time_ms != 0) notes["time_ms"] = step.time_ms;
  if (step.duration_ms != 0) notes["duration_ms"] = step.duration_ms;
  if (step.is_error) notes["error"] = step.kind == StepKind::model ? Json(step.result) : Json(true);
  if (step.kind == StepKind::tool) {
    notes["call_id"] = step.call_id;
    if (step.asked_by == 0) notes["unasked"] = true;
  }
  return notes;
}

Occasion noted_occasion(const Fields& notes) {
  return {.conversation = small_count(notes["conversation"]),
          .name = notes["name"].text(),
          .time_ms = notes["time_ms"].integer().value_or(0),
          .duration_ms = read_count(notes["duration_ms"]),
          .number = small_count(notes["step"])};
}

void add_noted_reply(RunBuilder& run, Message reply, const Usage& usage, const Fields& notes) {
  Occasion occasion = noted_occasion(notes);
  occasion.usage = usage;
  notes["error"] ? run.add_failure(notes["error"].text(), occasion) : run.add(std::move(reply), occasion);
}

void add_noted_tool(RunBuilder& run, ToolUse use, const Fields& notes) {
  use.call.id = notes["call_id"].text();
  use.call.name = notes["name"].text();
  use.is_error = notes["error"].is_true();
  use.asked = !notes["unasked"];
  run.add_tool(std::move(use), noted_occasion(notes));
}

}  // namespace elsewise
