// Codex transcripts. The conversation is in the `response_item` lines; `event_msg` lines say it all again
// for the screen, and only their running token count is used.
#include "harness/formats/trajectories/items.h"

namespace elsewise {
namespace {

bool is_rollout_line(const Fields& line) {
  const JsonSpan type = line["type"];
  return line["payload"].is_object() &&
         (type == "session_meta" || type == "response_item" || type == "event_msg" || type == "turn_context");
}

void begin_session(const Fields& session, RunBuilder& run) {
  run.identity = session["id"].text();
  run.tag("session", session["id"]);
  const std::string system = content_text(session.any({"base_instructions", "instructions"}));
  if (!system.empty()) run.add({.role = Role::system, .text = system});
}

void read_rollout(const Fields& /*first*/, const Reading& in) {
  RunBuilder run(in.sink, "codex");
  ItemFeed feed(run, in);
  for (; const Fields* line = in.records.peek(); in.records.pop()) {
    const JsonSpan type = (*line)["type"];
    const Fields payload = (*line)["payload"];
    if (!payload.whole()) {
      in.problem("not a line of a Codex transcript");
    } else if (type == "response_item") {
      feed.add(payload, {.time_ms = read_time((*line)["timestamp"])});
    } else if (type == "turn_context") {
      run.model = payload["model"].text();
    } else if (type == "session_meta" && run.identity.empty()) {
      begin_session(payload, run);
    } else if (const JsonSpan total = payload["info"]["total_token_usage"]) {
      run.total_usage = read_usage(total);
    }
  }
  run.finish();
}

}  // namespace

const Reader codex_reader = {is_rollout_line, read_rollout};

}  // namespace elsewise
