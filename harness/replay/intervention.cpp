#include "harness/replay/intervention.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "harness/dialects/dialect.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {

NLOHMANN_JSON_SERIALIZE_ENUM(Edit::Action, {{Edit::Action::replace, "replace"},
                                            {Edit::Action::patch, "patch"},
                                            {Edit::Action::fail, "fail"},
                                            {Edit::Action::swap_tool, "swap_tool"}})

namespace {

constexpr std::size_t shown_width = 60;

std::string describe(const Edit& edit) {
  const std::string value = excerpt(edit.value, shown_width);
  const std::string target = edit.target.text() + (edit.every_call ? ", and each later call," : "");
  const std::string effects = edit.drop_effects ? ", without its side effects" : "";
  switch (edit.action) {
    case Edit::Action::replace:
      return fmt::format("{} answers {}{}", target, value.empty() ? "nothing" : value, effects);
    case Edit::Action::patch:
      return fmt::format("{} has its result patched with {}{}", target, value, effects);
    case Edit::Action::fail:
      return fmt::format("{} fails with {}{}", target, value, effects);
    default:
      return fmt::format("{} runs `{}` instead", target, value);
  }
}

/// Splices, so that every member that the patch does not name keeps its bytes.
std::string merge_patch(JsonSpan target, JsonSpan patch) {
  if (!patch.is_object()) return std::string(patch.raw());
  std::string merged(target.is_object() ? target.raw() : "{}");
  for (const auto& [key, value] : patch.members()) {
    const JsonSpan object = JsonSpan::parse(merged);
    merged = value.has_value() ? with_member(object, key.text(), merge_patch(object[key.text()], value))
                               : without_member(object, key.text());
  }
  return merged;
}

std::string patched(const std::string& result, const std::string& patch_text) {
  const JsonSpan target = JsonSpan::parse(result);
  const JsonSpan patch = JsonSpan::parse(patch_text);
  if (!target)
    throw bad_input("the result cannot be patched, because it is not JSON: " + excerpt(result, shown_width));
  if (patch.is_object()) return merge_patch(target, patch);
  if (!patch.is_array())
    throw bad_input("a patch is a JSON object or array, not " + excerpt(patch_text, shown_width));
  try {
    return dump(Json::parse(result).patch(Json::parse(patch_text)));
  } catch (const Json::exception& error) {
    throw bad_input(std::string("the patch does not apply: ") + error.what());
  }
}

Message forced_message(const std::string& value, std::string_view id) {
  const JsonSpan json = JsonSpan::parse(value);
  if (!json["tool_calls"].is_array()) return {.role = Role::assistant, .text = value};
  Message reply{.role = Role::assistant, .text = (json["text"] ? json["text"] : json["content"]).text()};
  for (const JsonSpan call : json["tool_calls"].items()) {
    const JsonSpan function = call["function"] ? call["function"] : call;
    if (!function["name"].is_string()) throw bad_input("each of a forced reply's tool_calls needs a name");
    reply.calls.push_back({fmt::format("call_{}_{}", id, reply.calls.size()), function["name"].text(),
                           function["arguments"].has_value() ? function["arguments"].text() : "{}"});
  }
  return reply;
}

}  // namespace

Json to_json(const Intervention& intervention) {
  Json json = Json::object();
  for (const Edit& edit : intervention.edits) {
    json["edits"].push_back({{"at", edit.target.text()},
                             {"action", edit.action},
                             {"value", edit.value},
                             {"every_call", edit.every_call},
                             {"drop_effects", edit.drop_effects}});
  }
  if (intervention.resample) json["resample"] = true;
  if (intervention.prompt) json["prompt"] = *intervention.prompt;
  if (!intervention.prompt_edits.empty()) json["prompt_edits"] = intervention.prompt_edits;
  if (intervention.model) json["model"] = *intervention.model;
  for (const auto& [path, content] : intervention.files) {
    json["files"][path.string()] = content ? Json(sha256(*content).hex()) : Json();
  }
  return json;
}

std::string describe(const Intervention& intervention) {
  std::vector<std::string> parts;
  parts.reserve(intervention.edits.size());
  for (const Edit& edit : intervention.edits) parts.push_back(describe(edit));
  if (intervention.prompt)
    parts.push_back("the system prompt is " + excerpt(*intervention.prompt, shown_width));
  for (const auto& [from, to] : intervention.prompt_edits) {
    parts.push_back(fmt::format("the system prompt says '{}' for '{}'", excerpt(to, shown_width),
                                excerpt(from, shown_width)));
  }
  if (intervention.model) parts.push_back("the model is " + *intervention.model);
  for (const auto& [path, content] : intervention.files) {
    parts.push_back(path.string() + (content ? " is written" : " is removed"));
  }
  if (parts.empty()) return intervention.resample ? "the step is run again" : "nothing is changed";
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::string standing_part(const Intervention& intervention) {
  Intervention standing = intervention;
  std::erase_if(standing.edits, [](const Edit& edit) { return !edit.every_call; });
  standing.resample = false;
  standing.files.clear();
  const Json json = to_json(standing);
  return json.empty() ? "" : dump(json);
}

void inherit(Intervention& intervention, const std::string& standing) {
  if (standing.empty()) return;
  const Json json = Json::parse(standing);
  for (const Json& edit : json.value("edits", Json::array())) {
    intervention.edits.push_back({Selector::parse(edit.at("at").get<std::string>()), edit.at("action"),
                                  edit.at("value"), true, edit.at("drop_effects")});
  }
  if (!intervention.model && json.contains("model")) intervention.model = json["model"].get<std::string>();
  if (intervention.prompt) return;
  if (json.contains("prompt")) intervention.prompt = json["prompt"].get<std::string>();
  const auto earlier = json.value("prompt_edits", decltype(intervention.prompt_edits)());
  intervention.prompt_edits.insert(intervention.prompt_edits.begin(), earlier.begin(), earlier.end());
}

ToolValue edited_value(const Edit& edit, const ToolValue& original) {
  if (edit.action == Edit::Action::fail) return {.text = edit.value, .is_error = true};
  if (edit.action == Edit::Action::patch) return {patched(original.text, edit.value), original.is_json};
  // A tool that returned a string gets the text as it is; any other gets the value that it spells.
  const bool was_string = !original.is_json && !original.is_error;
  const JsonSpan json = JsonSpan::parse(edit.value);
  return {.text = edit.value, .is_json = !was_string && json};
}

void force_reply(const Edit& edit, Step& step) {
  const Dialect* dialect = dialect_named(step.http.dialect);
  if (edit.action != Edit::Action::replace || edit.drop_effects || dialect == nullptr) {
    throw bad_input(edit.target.text() +
                    " is a model call: its reply can be forced or resampled, nothing else");
  }
  const std::string id = fmt::format("forced{}", sha256(edit.target.text() + edit.value).hex().substr(0, 12));
  step.http.answer =
      dialect->write_reply({step.http.path, step.http.request.bytes()}, forced_message(edit.value, id), id);
  step.http.attempts = 1;
  step.reply = dialect->read_reply(step.http.answer.body).message;
  step.usage = {};
  step.source = Source::substituted;
  step.has_result = true;
  set_value(step, {});
}

ToolValue value_of(const Step& step) { return {step.result, step.result_is_json, step.is_error}; }

void set_value(Step& step, ToolValue value) {
  step.result = std::move(value.text);
  step.result_is_json = value.is_json;
  step.is_error = value.is_error;
}

}  // namespace elsewise
