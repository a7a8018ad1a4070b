// The Agent Trajectory Interchange Format, 1.0 to 1.8.
#include <fmt/format.h>

#include <algorithm>

#include "harness/formats/trajectories/notes.h"
#include "harness/formats/trajectories/reader.h"

namespace elsewise {
namespace {

Fields notes_of(const Fields& part) { return part["extra"]["elsewise"]; }

bool called_a_model(const Fields& step) {
  return !step["llm_call_count"].has_value() || read_count(step["llm_call_count"]) > 0;
}

ToolCall read_call(const Fields& call) {
  const Fields notes = notes_of(call);
  return {(notes["asked_id"] ? notes["asked_id"] : call["tool_call_id"]).text(), call["function_name"].text(),
          compact_text(notes["asked_arguments"] ? notes["asked_arguments"] : call["arguments"])};
}

Message read_reply(const Fields& step) {
  Message reply{.role = Role::assistant,
                .text = content_text(step["message"]),
                .reasoning = step["reasoning_content"].text()};
  for (const JsonSpan call : step["tool_calls"].items()) reply.calls.push_back(read_call(call));
  return reply;
}

class Trajectory {
 public:
  Trajectory(RunBuilder& run, const Reading& in, bool is_ours) : run_(run), in_(in), is_ours_(is_ours) {}

  /// Adds a trajectory as one conversation, and those embedded in it as further ones.
  void add(const Fields& trajectory) {
    const JsonSpan noted = notes_of(trajectory)["conversation"];
    conversation_ = noted ? noted_occasion(notes_of(trajectory)).conversation : conversation_ + 1;
    model_ = trajectory["agent"]["model_name"];
    opening_.clear();
    has_replied_ = false;
    const std::vector<JsonSpan> steps = trajectory["steps"].items();
    for (std::size_t i = 0; i < steps.size(); ++i) {
      i += restated_opening(steps, i);
      add_step(steps[i]);
    }
    for (const JsonSpan embedded : trajectory["subagent_trajectories"].items()) add(embedded);
  }

 private:
  /// Producers that watch the wire list the system prompt and the task again with a later request.
  [[nodiscard]] std::size_t restated_opening(const std::vector<JsonSpan>& steps, std::size_t at) const {
    if (is_ours_ || !has_replied_ || opening_.size() < 2 || at + opening_.size() >= steps.size()) return 0;
    const auto restates = [](JsonSpan said, JsonSpan step) { return step["message"].raw() == said.raw(); };
    return std::equal(opening_.begin(), opening_.end(), &steps[at], restates) ? opening_.size() : 0;
  }

  void add_step(const Fields& step) {
    const JsonSpan source = step["source"];
    if (source != "agent" && source != "user" && source != "system") {
      return in_.problem(fmt::format("step {} has an unknown source", step["step_id"].raw()));
    }
    if (step["is_copied_context"].is_true()) return add_copied(step);
    if (source != "agent") {
      run_.add_context({.role = role_named(source), .text = content_text(step["message"])}, conversation_);
      if (!has_replied_) opening_.push_back(step["message"]);
    } else if (called_a_model(step)) {
      add_reply(step);
    }
    notes_of(step).whole() ? add_noted_tools(step) : add_tools(step);
  }

  void add_copied(const Fields& step) {
    const bool is_reply = step["source"] == "agent";
    run_.add_context(
        is_reply ? read_reply(step) : Message{role_named(step["source"]), content_text(step["message"])},
        conversation_);
    for (const Fields result : step["observation"]["results"].items()) {
      const Fields notes = notes_of(result);
      run_.add_context({.role = Role::tool,
                        .text = content_text(result["content"]),
                        .call_id = (notes["call_id"] ? notes["call_id"] : result["source_call_id"]).text(),
                        .name = notes["name"].text(),
                        .is_error = notes["error"].is_true()},
                       conversation_);
    }
  }

  void add_reply(const Fields& step) {
    has_replied_ = true;
    Message reply = read_reply(step);
    const Usage usage = read_usage(step["metrics"]);
    if (notes_of(step).whole()) return add_noted_reply(run_, std::move(reply), usage, notes_of(step));
    // The format requires a message, so some producers write this where the model said nothing.
    if (reply.text == "[tool call]" && !reply.calls.empty()) reply.text.clear();
    const JsonSpan model = step["model_name"].has_value() ? step["model_name"] : model_;
    run_.add(std::move(reply),
             {conversation_, without_provider(model.text()), usage, read_time(step["timestamp"])});
  }

  void add_tools(const Fields& step) {
    const bool asked = step["source"] == "agent" && called_a_model(step);
    std::vector<ToolCall> calls = read_reply(step).calls;
    const std::vector<JsonSpan> results = step["observation"]["results"].items();
    const bool one_each = calls.size() == results.size();
    for (const Fields result : results) {
      const std::string id = result["source_call_id"].text();
      const auto call =
          std::ranges::find_if(calls, [&](const ToolCall& c) { return id.empty() ? one_each : c.id == id; });
      ToolUse use{{id, std::string(observation_name)}, content_text(result["content"]), false, asked};
      if (call != calls.end()) {
        use.call = std::move(*call);
        calls.erase(call);
      }
      run_.add_tool(std::move(use), {conversation_});
    }
    for (ToolCall& call : calls) run_.add_tool({.call = std::move(call), .asked = asked}, {conversation_});
  }

  /// An export notes a tool step on its result, or on its call where it has no result.
  void add_noted_tools(const Fields& step) {
    const auto add = [&](const Fields& notes, std::optional<std::string> result) {
      add_noted_tool(run_, {{.arguments = notes["arguments"].text()}, std::move(result)}, notes);
    };
    for (const Fields result : step["observation"]["results"].items())
      add(notes_of(result), content_text(result["content"]));
    for (const Fields call : step["tool_calls"].items()) {
      if (notes_of(call)["step"]) add(notes_of(call), std::nullopt);
    }
  }

  RunBuilder& run_;
  const Reading& in_;
  bool is_ours_;
  int conversation_ = -1;
  JsonSpan model_;
  std::vector<JsonSpan> opening_;  // the messages before the first reply
  bool has_replied_ = false;
};

bool is_trajectory(const Fields& record) { return record["schema_version"].text().starts_with("ATIF"); }

std::optional<Outcome> read_verdict(const Fields& extra) {
  if (extra["verdict"] == "pass" || extra["verdict"] == "fail") return Outcome{extra["verdict"] == "pass"};
  return read_reward(extra.any({"verdict", "reward"}));
}

void read_trajectory(const Fields& record, const Reading& in) {
  RunBuilder run(in.sink, "atif");
  run.tag("agent", record["agent"]["name"]);
  run.tag("session", record["session_id"]);
  run.tag("verdict", record["final_metrics"]["extra"]["verdict"]);
  run.run.tools = read_tools(record["agent"]["tool_definitions"]);
  run.run.info.outcome = read_verdict(record["final_metrics"]["extra"]);
  run.total_usage = read_usage(record["final_metrics"]);
  const Fields notes = notes_of(record);
  Trajectory(run, in, !!notes.whole()).add(record);
  if (notes.whole()) read_run_notes(notes, run);
  run.finish();
}

}  // namespace

const Reader atif_reader = {is_trajectory, one_record<read_trajectory>};

}  // namespace elsewise
