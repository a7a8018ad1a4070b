#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/experiment/code_or_data.h"
#include "harness/replay/lane.h"

namespace elsewise {

/// How a stored run is to be started again.
struct SubjectOptions {
  std::optional<std::string> grade;               // in place of the recorded grader
  std::optional<std::vector<std::string>> agent;  // in place of the recorded command
  std::optional<fs::path> workspace;              // where the workspace is today, if it has moved
  /// Runs the code that is in the workspace today, and lets its prompt, tools and model differ.
  bool todays_code = false;
  std::vector<fs::path> state;  // with `todays_code`: paths that are data, and come from the recording
  std::vector<fs::path> code;   // with `todays_code`: paths that are code, whatever they look like
  bool trusted = false;         // the user has seen the commands of a run made by someone else
  std::optional<Seconds> time_limit;
  std::optional<int> max_steps;
  // For an imported run.
  std::optional<std::string> tool_server;  // the shell command of an MCP server
  std::optional<std::string> model;        // to ask in every arm
};

/// A stored run, ready to be rerun on this machine.
struct Subject {
  Run run;
  Setting setting;
  int max_steps = 0;
  bool todays_code = false;
  SortedFiles changed_files;  // since the recording; known only with `todays_code`
  /// Changes with anything outside the store that a trial depends on and that can be seen.
  std::string fingerprint;
};

Subject make_subject(const Site& site, Run run, const SubjectOptions& options,
                     std::optional<LogSetting> log = {});

}  // namespace elsewise
