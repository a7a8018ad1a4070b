#include "harness/replay/imported/log_prefix.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/json_span.h"

namespace elsewise {
namespace {

std::string_view json_type(JsonSpan value) {
  if (value.is_string()) return "string";
  if (value.is_array()) return "array";
  if (value.is_object()) return "object";
  return value.number() ? "number" : "boolean";
}

}  // namespace

LogPrefix::LogPrefix(const Plan& plan) {
  const Run& log = *plan.recording;
  if (plan.at > 0) conversation = find_step(log, std::to_string(plan.at)).conversation;
  Run kept;
  std::vector<const Step*> later;
  for (const Step& step : log.steps) {
    if (step.conversation != conversation) continue;
    if (step.ended > plan.fork_tick || step.kind == StepKind::aside) {
      later.push_back(&step);
      continue;
    }
    Step& copy = kept.steps.emplace_back(plan.served(step));
    copy.has_result |= copy.source == Source::substituted;
    if (step.kind == StepKind::model && !step.is_error) last_reply = &plan.served(step);
  }
  history = messages_before(kept, {.conversation = conversation});

  if (last_reply != nullptr && plan.changed.contains(last_reply->id)) {
    for (const ToolCall& call : last_reply->reply.calls)
      owed.push_back({call, static_cast<int>(owed.size())});
    return;
  }
  for (const Step* step : later) {
    next_input.insert(next_input.end(), step->input.begin(), step->input.end());
    if (step->kind == StepKind::model && !step->is_error) break;
    if (step->kind == StepKind::tool && last_reply != nullptr && step->asked_by == last_reply->id)
      owed.push_back({{step->call_id, step->name, step->arguments}, step->ask_index, step});
  }
}

std::vector<Edit> edits_after_fork(const Plan& plan) {
  std::vector<Edit> edits;
  for (Edit edit : plan.intervention.edits) {
    edit.target.occurrence -=
        static_cast<int>(std::ranges::count_if(plan.recording->steps, [&](const Step& step) {
          return step.ended <= plan.fork_tick && edit.target.covers(step);
        }));
    if (edit.every_call) edit.target.occurrence = std::max(edit.target.occurrence, 1);
    if (edit.target.occurrence >= 1) edits.push_back(std::move(edit));
  }
  return edits;
}

std::string tools_in_use(const Run& log) {
  std::map<std::string, Json> arguments;
  for (const Step& step : log.steps) {
    if (step.kind != StepKind::tool || step.call_id.empty() || step.arguments.empty()) continue;
    Json& seen = arguments.try_emplace(step.name, Json::object()).first->second;
    for (const auto& [name, value] : JsonSpan::parse(step.arguments).members()) {
      if (!value.has_value()) continue;
      seen[name.text()] = {{"type", json_type(value)}};
      if (value.is_array()) seen[name.text()]["items"] = Json::object();
    }
  }
  Json tools;
  for (const auto& [name, seen] : arguments)
    tools.push_back({{"name", name}, {"parameters", {{"type", "object"}, {"properties", seen}}}});
  return tools.is_null() ? "" : dump(tools);
}

}  // namespace elsewise
