#include "harness/experiment/change.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/run/run_store.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

std::optional<Edit> edit_at(Store& store, const Run& run, const Step& step, const Change& change) {
  const Selector target = selector_of(run, step);
  std::vector<Edit> edits;
  if (change.result) edits.push_back({.value = *change.result});
  if (change.patch) edits.push_back({.action = Edit::Action::patch, .value = *change.patch});
  if (change.error) edits.push_back({.action = Edit::Action::fail, .value = *change.error});
  if (change.swap_tool) edits.push_back({.action = Edit::Action::swap_tool, .value = *change.swap_tool});
  if (change.result_from)
    edits.push_back(answering_like(find_step(load_run(store, *change.result_from), target.text())));
  if (edits.size() > 1)
    throw bad_input("a step can be given only one of a result, a patch, an error and another implementation");
  if (edits.empty() && change.drop_effects) edits.push_back(answering_like(step));
  if (edits.empty()) {
    if (change.every_call) throw bad_input("nothing says what every call should answer");
    return std::nullopt;
  }
  Edit& edit = edits.front();
  edit.target = target;
  edit.every_call = change.every_call || change.swap_tool;
  edit.drop_effects = change.drop_effects;
  if (step.kind == StepKind::model &&
      (edit.action != Edit::Action::replace || edit.every_call || edit.drop_effects)) {
    throw bad_input(fmt::format("step {} is a model call: its reply can be forced or resampled, nothing else",
                                step.number));
  }
  return edit;
}

void check_prompt_edits(const Run& run, const Change& change) {
  std::string prompts = change.prompt.value_or("");
  for (const Step& step : run.steps) {
    for (const Message& message : step.input) prompts += message.role == Role::system ? message.text : "";
  }
  for (const auto& [from, to] : change.prompt_edits) {
    if (from.empty() ||
        (prompts.find(from) == std::string::npos && run.intervention.find(from) == std::string::npos)) {
      throw bad_input("the run's system prompt does not contain '" + excerpt(from, 80) + "'");
    }
  }
}

}  // namespace

Edit answering_like(const Step& step) {
  if (step.kind == StepKind::tool)
    return {.action = step.is_error ? Edit::Action::fail : Edit::Action::replace, .value = step.result};
  Json calls = Json::array();
  for (const ToolCall& call : step.reply.calls)
    calls.push_back({{"name", call.name}, {"arguments", call.arguments}});
  return {.value = dump({{"text", step.reply.text}, {"tool_calls", calls}})};
}

Fork fit_change(Store& store, const Run& run, const std::string& at, const Change& change,
                bool todays_prompt) {
  if (!todays_prompt) check_prompt_edits(run, change);
  Fork fork{.treated = {.resample = change.resample,
                        .prompt = change.prompt,
                        .prompt_edits = change.prompt_edits,
                        .model = change.model}};
  for (const auto& [path, content] : change.files) {
    const fs::path& workspace = run.launch.folders.at(0);
    if (!is_within(workspace / path, workspace)) throw bad_input(path.string() + " is not in the workspace");
    fork.treated.files[(workspace / path).lexically_normal().lexically_relative(workspace)] = content;
  }
  if (trim(at) != "0") {
    const Step& step = find_step(run, at);
    fork.at = step.number;
    if (auto edit = edit_at(store, run, step, change)) fork.treated.edits.push_back(std::move(*edit));
    // New instructions are tried on the model call itself, so the control is asked again too: otherwise the
    // effect of asking twice would be counted as theirs.
    if (step.kind == StepKind::model && fork.treated.edits.empty() && fork.treated.changes_instructions()) {
      fork.treated.resample = fork.control.resample = true;
    }
  } else if (change.result || change.result_from || change.patch || change.error || change.swap_tool ||
             change.drop_effects) {
    throw bad_input("step 0 is the start of the run, and has no result to change");
  }
  for (const auto& [selector, result] : change.also) {
    const bool is_number = selector.find_first_not_of("0123456789") == std::string::npos;
    fork.treated.edits.push_back(
        {.target = is_number ? selector_of(run, find_step(run, selector)) : Selector::parse(selector),
         .value = result});
  }
  return fork;
}

}  // namespace elsewise
