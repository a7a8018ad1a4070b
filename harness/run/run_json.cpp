#include "harness/run/run_json.h"

#include <nlohmann/json.hpp>

namespace elsewise {
namespace {

Json usage_json(const Usage& usage) {
  return {{"input_tokens", usage.input_tokens}, {"output_tokens", usage.output_tokens}};
}

}  // namespace

Json outcome_json(const std::optional<Outcome>& outcome) {
  if (!outcome) return nullptr;
  return {{"passed", outcome->passed},
          {"score", outcome->score ? Json(*outcome->score) : Json()},
          {"detail", outcome->detail}};
}

Json info_json(const RunInfo& info) {
  Json json = {{"run", info.id},
               {"name", info.name},
               {"kind", name_of(info.kind)},
               {"created_ms", info.created_ms},
               {"tags", info.tags},
               {"seed", info.seed},
               {"ending", name_of(info.ending)},
               {"exit_status", info.exit_status},
               {"outcome", outcome_json(info.outcome)},
               {"model", info.model},
               {"model_steps", info.model_steps},
               {"tool_steps", info.tool_steps},
               {"model_calls", info.live_calls},
               {"usage", usage_json(info.usage)}};
  if (!info.problem.empty()) json["problem"] = info.problem;
  if (!info.parent.empty())
    json.update({{"parent", info.parent}, {"forked_at", info.forked_at}, {"change", info.change}});
  return json;
}

Json message_json(const Message& message) {
  Json json = {{"role", name_of(message.role)}, {"text", message.text}};
  if (!message.reasoning.empty()) json["reasoning"] = message.reasoning;
  for (const ToolCall& call : message.calls) {
    json["tool_calls"].push_back({{"id", call.id}, {"name", call.name}, {"arguments", call.arguments}});
  }
  if (message.role == Role::tool) json["call_id"] = message.call_id;
  return json;
}

Json step_json(const Step& step) {
  Json json = {{"step", step.number},        {"kind", name_of(step.kind)},
               {"name", step.name},          {"source", name_of(step.source)},
               {"door", name_of(step.door)}, {"conversation", step.conversation},
               {"is_error", step.is_error},  {"duration_ms", step.duration_ms}};
  if (step.kind != StepKind::model) {
    json.update({{"call_id", step.call_id},
                 {"arguments", step.arguments},
                 {"result", step.has_result ? Json(step.result) : Json()}});
    return json;
  }
  json["input"] = Json::array();
  for (const Message& message : step.input) json["input"].push_back(message_json(message));
  json["reply"] = message_json(step.reply);
  json["usage"] = usage_json(step.usage);
  json["attempts"] = step.http.attempts;
  if (step.is_error) json["error"] = step.result;
  return json;
}

Json run_json(const Run& run) {
  Json json = info_json(run.info);
  json["command"] = run.launch.command;
  json["workspace"] = run.launch.folders.empty() ? Json() : Json(run.launch.folders.front().string());
  json["grade"] = run.launch.grade;
  Json steps = Json::array();
  const Step* last_reply = nullptr;
  for (const Step& step : run.steps) {
    if (step.number > 0) steps.push_back(step_json(step));
    if (step.kind == StepKind::model) last_reply = &step;
  }
  json["steps"] = std::move(steps);
  json["last_reply"] = last_reply != nullptr ? Json(last_reply->reply.text) : Json();
  const Json state = Json::parse(run.final.state, nullptr, false);
  json["state"] = state.is_discarded() ? Json() : state;
  return json;
}

}  // namespace elsewise
