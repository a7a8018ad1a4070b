#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/doors/harness.h"
#include "harness/run/run.h"
#include "support/json.h"

namespace elsewise {

/// A change to one call, at the fork or after it.
struct Edit {
  enum class Action {
    replace,    // `value` is the result; for a model call, the reply's text or {"text", "tool_calls"}
    patch,      // `value` is a JSON Patch (an array) or a merge patch (an object) for the result
    fail,       // `value` is an error's text
    swap_tool,  // `value` is a shell command that runs in the tool's place, with the arguments as its input
  };

  Selector target;
  Action action = Action::replace;
  std::string value;
  bool every_call = false;    // and every later call of that tool
  bool drop_effects = false;  // otherwise the call's side effects stay

  /// True if the tool itself must not act.
  [[nodiscard]] bool bypasses_tool() const { return drop_effects || action == Action::swap_tool; }
};

/// All that a trial changes. An empty one is a control.
struct Intervention {
  std::vector<Edit> edits;
  bool resample = false;  // the step at the fork is itself run again
  // These apply to every live model call.
  std::optional<std::string> prompt;
  std::vector<std::pair<std::string, std::string>> prompt_edits;  // old text, new text
  std::optional<std::string> model;
  /// Written into the workspace at the fork, or removed where the content is absent.
  std::map<fs::path, std::optional<std::string>> files;

  [[nodiscard]] bool changes_instructions() const { return prompt || model || !prompt_edits.empty(); }
};

Json to_json(const Intervention& intervention);
std::string describe(const Intervention& intervention);

/// What stays in force in a fork of this intervention's trial, for Run::intervention.
std::string standing_part(const Intervention& intervention);
/// Adds what `standing_part` wrote, below anything that `intervention` sets itself.
void inherit(Intervention& intervention, const std::string& standing);

/// What the agent is told in place of `original`. Not for `swap_tool`.
ToolValue edited_value(const Edit& edit, const ToolValue& original);
/// Gives a model step the reply that the edit forces.
void force_reply(const Edit& edit, Step& step);

ToolValue value_of(const Step& step);
void set_value(Step& step, ToolValue value);

}  // namespace elsewise
