#include <fmt/chrono.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/formats/trajectories/export.h"
#include "harness/formats/trajectories/notes.h"
#include "support/error.h"

namespace elsewise {
namespace {

constexpr std::int64_t year_10000_ms = 253'402'300'800'000;

Json extra(Json notes) { return {{"elsewise", std::move(notes)}}; }

/// ATIF wants every call to have an id of its own and an object for arguments.
Json write_calls(const std::vector<ToolCall>& calls, std::size_t step_id) {
  Json written = Json::array();
  for (const ToolCall& call : calls) {
    const bool keeps_id = !call.id.empty() && std::ranges::count(calls, call.id, &ToolCall::id) == 1;
    Json entry = {{"tool_call_id", keeps_id ? call.id : fmt::format("call_{}_{}", step_id, written.size())},
                  {"function_name", call.name},
                  {"arguments", exact_arguments(call)}};
    if (!keeps_id) entry["extra"]["elsewise"]["asked_id"] = call.id;
    if (entry["arguments"].is_null()) {
      const Json parsed = parsed_or_null(call.arguments);
      entry["arguments"] = parsed.is_object() ? parsed : Json{{"input", call.arguments}};
      entry["extra"]["elsewise"]["asked_arguments"] = call.arguments;
    }
    written.push_back(std::move(entry));
  }
  return written;
}

class AtifWriter {
 public:
  void add(const Step& step) {
    for (const Message& message : step.input) add_input(message, step.conversation);
    if (step.kind == StepKind::model) add_model_call(step);
    if (step.kind == StepKind::tool) add_tool_call(step);
  }

  std::map<int, Json> steps;  // by conversation

 private:
  Json& add_message(const Message& message, int conversation) {
    Json& list = steps[conversation];
    const std::size_t id = list.size() + 1;
    Json entry = {{"step_id", id},
                  {"source", message.role == Role::assistant ? "agent" : name_of(message.role)},
                  {"message", message.text}};
    if (message.role == Role::assistant && !message.reasoning.empty())
      entry["reasoning_content"] = message.reasoning;
    if (message.role == Role::assistant && !message.calls.empty())
      entry["tool_calls"] = write_calls(message.calls, id);
    list.push_back(std::move(entry));
    return list.back();
  }

  /// Replies and results among a call's input were made elsewhere, which ATIF calls copied context.
  void add_input(const Message& message, int conversation) {
    if (message.role != Role::tool) {
      Json& entry = add_message(message, conversation);
      if (message.role == Role::assistant) entry["is_copied_context"] = true;
      return;
    }
    Json& list = steps[conversation];
    if (list.empty() || list.back().contains("extra")) add_message({.role = Role::system}, conversation);
    list.back()["is_copied_context"] = true;
    list.back()["observation"]["results"].push_back(
        {{"content", message.text},
         {"extra",
          extra({{"call_id", message.call_id}, {"name", message.name}, {"error", message.is_error}})}});
  }

  void add_model_call(const Step& step) {
    Message reply = step.reply;
    reply.role = Role::assistant;
    Json& entry = add_message(reply, step.conversation);
    if (step.time_ms > 0 && step.time_ms < year_10000_ms)
      entry["timestamp"] =
          fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(step.time_ms / 1000), step.time_ms % 1000);
    if (!step.name.empty()) entry["model_name"] = step.name;
    if (step.usage.input_tokens + step.usage.output_tokens > 0)
      entry["metrics"] = {{"prompt_tokens", step.usage.input_tokens},
                          {"completion_tokens", step.usage.output_tokens}};
    entry["extra"] = extra(step_notes(step));
    replies_[step.id] = {&step, steps[step.conversation].size() - 1};
  }

  /// A call that no model asked for is a step of its own, with no inference in it.
  Json& add_dispatch(const Step& step) {
    Message dispatch{.role = Role::assistant};
    if (!step.arguments.empty() || !step.has_result)
      dispatch.calls = {{step.call_id, step.name, step.arguments}};
    Json& entry = add_message(dispatch, step.conversation);
    entry["llm_call_count"] = 0;
    entry["extra"] = extra(Json::object());
    return entry;
  }

  void add_tool_call(const Step& step) {
    const auto [asker, position] = replies_[step.asked_by];
    Json& entry = asker != nullptr ? steps[asker->conversation][position] : add_dispatch(step);
    const std::size_t index = asker != nullptr ? step.ask_index : 0;
    const bool has_call = entry.contains("tool_calls") && index < entry["tool_calls"].size();
    Json notes = step_notes(step);
    if (asker == nullptr || !has_call || asker->reply.calls[index].arguments != step.arguments)
      notes["arguments"] = step.arguments;
    if (step.has_result) {
      Json result = {{"content", step.result}, {"extra", extra(std::move(notes))}};
      if (has_call) result["source_call_id"] = entry["tool_calls"][index]["tool_call_id"];
      entry["observation"]["results"].push_back(std::move(result));
    } else if (has_call) {
      entry["tool_calls"][index]["extra"]["elsewise"].update(notes);
    }
  }

  std::map<int, std::pair<const Step*, std::size_t>> replies_;  // each model step and its place, by id
};

}  // namespace

Json atif_trajectory(const Run& run) {
  AtifWriter writer;
  for (const Step& step : run.steps) writer.add(step);
  if (writer.steps.empty())
    throw bad_input(fmt::format("run {} has no steps, and ATIF needs one", run.info.id));

  const std::string agent = run.info.tags.contains("agent") ? run.info.tags.at("agent") : "unknown";
  Json root;
  for (auto& [conversation, steps] : writer.steps) {
    Json trajectory = {{"schema_version", "ATIF-v1.8"},
                       {"session_id", run.info.id},
                       {"trajectory_id", fmt::format("{}-{}", run.info.id, conversation)},
                       {"agent", {{"name", agent}, {"version", "unknown"}}},
                       {"steps", std::move(steps)},
                       {"extra", extra({{"conversation", conversation}})}};
    root.is_null() ? root.swap(trajectory) : root["subagent_trajectories"].push_back(std::move(trajectory));
  }
  if (!run.info.model.empty()) root["agent"]["model_name"] = run.info.model;
  for (const Json& tool : offered_tools(run))
    root["agent"]["tool_definitions"].push_back({{"type", "function"}, {"function", tool}});
  root["final_metrics"] = {{"total_prompt_tokens", run.info.usage.input_tokens},
                           {"total_completion_tokens", run.info.usage.output_tokens}};
  root["extra"]["elsewise"].update(run_notes(run));
  return root;
}

}  // namespace elsewise
