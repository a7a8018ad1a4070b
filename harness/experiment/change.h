#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/replay/intervention.h"
#include "snapshots/store.h"

namespace elsewise {

/// A change as a user asks for it, on the command line, in a scenario or in the viewer.
struct Change {
  // At most one of these says what the step answers.
  std::optional<std::string> result;       // for a model call, its reply
  std::optional<std::string> result_from;  // another run, whose same call gives the result
  std::optional<std::string> patch;
  std::optional<std::string> error;
  std::optional<std::string> swap_tool;
  bool every_call = false;
  bool drop_effects = false;
  bool resample = false;

  std::vector<std::pair<std::string, std::string>> also;  // later calls, by selector, and their results
  std::optional<std::string> prompt;
  std::vector<std::pair<std::string, std::string>> prompt_edits;
  std::optional<std::string> model;
  std::map<fs::path, std::optional<std::string>> files;
};

/// A change fitted to one run.
struct Fork {
  int at = 0;
  Intervention treated;
  Intervention control;
};

/// The edit, with no target yet, that makes a call answer as this step did.
Edit answering_like(const Step& step);

/// `at` is a step's number or selector, or "0" for the start. A change that could not take effect is an
/// error, since it would be measured as having none. With `todays_prompt` the recorded prompt is no guide to
/// that, and the caller checks the edits against a trial.
Fork fit_change(Store& store, const Run& run, const std::string& at, const Change& change,
                bool todays_prompt = false);

}  // namespace elsewise
