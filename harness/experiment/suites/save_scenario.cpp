#include "harness/experiment/suites/save_scenario.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "harness/experiment/suites/commands.h"
#include "harness/experiment/typed_text.h"
#include "harness/replay/agent/process.h"
#include "harness/replay/workspace_secrets.h"
#include "harness/run/recording_file.h"
#include "harness/run/run_store.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr double usual_pass_rate = 0.8;
constexpr double margin_around_no_effect = 0.15;

void emit(YAML::Emitter& out, const Json& value, int depth) {
  if (value.is_object()) {
    out << (depth > 1 ? YAML::Flow : YAML::Block) << YAML::BeginMap;
    for (const auto& [key, member] : value.items())
      emit(out << YAML::Key << key << YAML::Value, member, depth + 1);
    out << YAML::EndMap;
  } else if (value.is_array()) {
    const bool of_scenarios = !value.empty() && value.front().is_object();
    out << (of_scenarios ? YAML::Block : YAML::Flow) << YAML::BeginSeq;
    for (const Json& item : value) emit(out, item, 1);
    out << YAML::EndSeq;
  } else if (value.is_string()) {
    const std::string text = value;
    const bool reads_better_in_single_quotes =
        text.find('"') != std::string::npos && text == excerpt(text, text.size());
    reads_better_in_single_quotes ? out << YAML::SingleQuoted << text : out << text;
  } else {
    out << dump(value);
  }
}

std::string yaml_text(const Json& value) {
  YAML::Emitter out;
  emit(out, value, 0);
  return std::string(out.c_str(), out.size()) + '\n';
}

/// The finding, loosened so that an agent that has not changed shows it again in a few dozen pairs.
Json expectation_of(const Interval& effect) {
  const auto rounded = [](double bound) { return std::trunc(bound * 100) / 100; };
  if (effect.low > 0) return {{"effect", {{"at_least", rounded(effect.low / 2)}}}};
  if (effect.high < 0) return {{"effect", {{"at_most", rounded(effect.high / 2)}}}};
  return {{"effect", {{"at_least", rounded(std::max(-1.0, effect.low - margin_around_no_effect))}}}};
}

Json change_keys(Store& store, const Run& run, const std::string& at, Change change) {
  const Fork fork = fit_change(store, run, at, change);
  if (change.result_from) {  // the other run does not travel with the scenario
    const Edit& edit = fork.treated.edits.front();
    (edit.action == Edit::Action::fail ? change.error : change.result) = edit.value;
  }
  Json keys = Json::object();
  for (const auto& [key, text] : {std::pair{"result", change.result},
                                  {"patch", change.patch},
                                  {"error", change.error},
                                  {"prompt", change.prompt}}) {
    if (text) keys[key] = as_typed(*text);
  }
  for (const auto& [key, is_set] : {std::pair{"every_call", change.every_call},
                                    {"drop_effects", change.drop_effects},
                                    {"resample", change.resample}}) {
    if (is_set) keys[key] = true;
  }
  if (change.swap_tool) keys["swap_tool"] = *change.swap_tool;
  if (change.model) keys["model"] = *change.model;
  for (const auto& [step, result] : change.also) keys["also"][step] = as_typed(result);
  for (const auto& [from, to] : change.prompt_edits) keys["edit_prompt"][from] = to;
  for (const auto& [path, content] : fork.treated.files) {
    if (content && Json::parse(dump(*content)) != *content)
      throw bad_input(path.string() + " is not UTF-8 text, so it cannot be written into a scenario",
                      "Save the scenario without it, and add 'write: {PATH: \"@FILE\"}' by hand.");
    if (content) keys["write"][path.string()] = as_typed(*content);
    if (!content) keys["remove"].push_back(path.string());
  }
  return keys;
}

/// The agent, the grader and the workspace, named from the scenario's folder.
Json command_keys(const Launch& launch, const SubjectOptions& options, const fs::path& folder) {
  const fs::path workspace = fs::weakly_canonical(options.workspace.value_or(launch.folders.at(0)));
  bool holds_code = false;
  const Rename from_folder = [&](const std::string& word) -> std::optional<fs::path> {
    const fs::path path = (workspace / word).lexically_normal();
    if (!is_file(path) || is_within(path, "/usr") || is_within(path, "/bin")) return std::nullopt;
    holds_code |= is_within(path, workspace);
    return path.lexically_relative(folder);
  };
  std::vector<std::string> command = options.agent.value_or(launch.command);
  const fs::path program = command.at(0);
  if (find_program(program.filename(), present_variables(), workspace) == program)
    command[0] = program.filename();

  Json keys = {{"agent", rename_files(command, from_folder)}};
  if (const std::string grade = options.grade.value_or(launch.grade); !grade.empty())
    keys["grade"] = rename_files(grade, from_folder);
  if (holds_code || is_within(folder, workspace))
    keys["workspace"] = workspace.lexically_relative(folder).string();
  return keys;
}

Json scenario_keys(Store& store, const Run& run, const ScenarioDraft& draft, const SavedScenario& paths) {
  Json keys = {{"name", draft.name.empty() ? paths.file.stem().string() : draft.name},
               {"run", paths.recording.filename().string()}};
  keys.update(
      command_keys(run.launch, draft.subject, fs::weakly_canonical(fs::absolute(paths.file)).parent_path()));
  keys["at"] = trim(draft.at) == "0" ? "0" : step_selector(run, find_step(run, draft.at));
  if (draft.randomness != Randomness::paired) keys["randomness"] = name_of(draft.randomness);
  if (!draft.noisy.empty()) keys["noisy"] = draft.noisy;
  if (draft.subject.time_limit) keys["timeout"] = draft.subject.time_limit->count();
  if (draft.subject.max_steps) keys["max_steps"] = *draft.subject.max_steps;

  const std::vector<Change> changes = draft.changes.empty() ? std::vector<Change>(1) : draft.changes;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    Json arm = change_keys(store, run, draft.at, changes[i]);
    arm["expect"] = draft.effects.empty() ? Json{{"pass_rate", {{"at_least", usual_pass_rate}}}}
                                          : expectation_of(draft.effects.at(i));
    changes.size() == 1 ? keys.update(arm) : keys["matrix"].push_back(arm);
  }
  return keys;
}

}  // namespace

SavedScenario scenario_paths(const fs::path& file) {
  const bool has_ending = file.extension() == ".yaml" || file.extension() == ".yml";
  SavedScenario paths{.file = has_ending ? file : fs::path(file.string() + ".yaml")};
  paths.recording = fs::path(paths.file).replace_extension(".elsewise");
  if (!file.has_filename())
    throw bad_input("a scenario is saved as a file, such as " + (file / "name.yaml").string());
  for (const fs::path& path : {paths.file, paths.recording}) {
    if (fs::exists(fs::symlink_status(path)))
      throw bad_input(path.string() + " exists", "Remove it, or save the scenario under another name.");
  }
  return paths;
}

SavedScenario save_scenario(Store& store, const ScenarioDraft& draft, const fs::path& file) {
  SavedScenario paths = scenario_paths(file);
  const Run run = load_run(store, draft.run);
  if (run.launch.command.empty()) throw refusal("run " + run.info.id + " has no agent to start again");
  Secrets secrets(present_variables());
  learn_from_workspace(secrets, draft.subject.workspace.value_or(run.launch.folders.at(0)));
  const std::string text = secrets.hidden(yaml_text(scenario_keys(store, run, draft, paths)));
  const TemporaryFolder scratch;
  write_recording(store, {run.info.id}, scratch.path() / "recording");
  fs::create_directories(fs::absolute(paths.file).parent_path());
  write_file(paths.recording, read_file(scratch.path() / "recording"));
  write_file(paths.file, text);
  return paths;
}

}  // namespace elsewise
