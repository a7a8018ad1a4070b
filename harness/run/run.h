#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/run/step.h"
#include "support/files.h"
#include "support/secrets.h"

namespace elsewise {

struct Outcome {
  bool passed = false;
  std::optional<double> score;
  std::string detail;  // the end of the grader's output

  bool operator==(const Outcome&) const = default;
};

/// How the agent was started.
struct Launch {
  std::vector<std::string> command;
  std::vector<fs::path> folders;  // absolute: the workspace, then any further folders
  std::vector<fs::path> exclude;  // relative to the workspace
  std::string grade;
  std::string input;                             // what the agent read from a pipe or file on standard input
  std::string seal;                              // shows that this user, on this machine, typed the commands
  Variables variables;                           // without the secret ones
  std::map<std::string, std::size_t> secrets;    // their names and lengths
  std::map<std::string, std::string> upstreams;  // by route; kept for comparison and never called
};

enum class RunKind { recording, fork, trial, imported };

/// `unfinished` is what a run says until it ends, so also what it says after a kill.
enum class Ending { unfinished, exited, interrupted, timed_out, step_limit, diverged, broken };

/// What listings show of a run; read without its steps.
struct RunInfo {
  std::string id;
  std::string name;
  RunKind kind = RunKind::recording;
  std::int64_t created_ms = 0;
  std::map<std::string, std::string> tags;
  std::uint64_t seed = 0;

  // A fork or trial holds its parent's steps up to `shared_until`, a reading of the parent's event counter.
  std::string parent;
  std::int64_t shared_until = 0;
  int forked_at = 0;
  std::string change;  // what was changed, in words
  std::string key;     // what finds a trial, or an imported run, again

  Ending ending = Ending::unfinished;
  std::string problem;  // why it diverged or broke
  int exit_status = 0;
  std::optional<Outcome> outcome;

  std::string model;  // of the first model step
  int model_steps = 0;
  int tool_steps = 0;
  int live_calls = 0;  // requests that the run itself sent upstream
  Usage usage;         // of the run's own live steps
};

struct Run {
  RunInfo info;
  Launch launch;
  std::string intervention;  // JSON: the changes that a rerun of this run must make again, or empty
  std::string tools;         // imported runs: a JSON array of {name, description, parameters}, or empty
  Snapshot initial;
  Snapshot final;
  std::vector<Step> steps;  // asides included, in the order that `number_steps` gives
};

/// Sorts steps by when they were answered, with neighbouring calls of one model reply in the order that
/// they were asked for, and numbers them.
void number_steps(std::vector<Step>& steps);

int step_count(const Run& run);
/// True for tool calls that one model reply asked for, or that the agent made unasked at the same depth.
bool are_siblings(const Step& a, const Step& b);

/// Names a call by what it is rather than by its number, so that it also names one in a rerun.
struct Selector {
  StepKind kind = StepKind::tool;
  std::string name;  // a tool's
  int occurrence = 1;

  /// Reads "tool:NAME", "tool:NAME#2" or "model#3".
  static Selector parse(std::string_view text);
  [[nodiscard]] std::string text() const;
  /// True for the calls that `occurrence` counts.
  [[nodiscard]] bool covers(const Step& step) const;
  bool operator==(const Selector&) const = default;
};
Selector selector_of(const Run& run, const Step& step);

/// Finds "7", "tool:NAME", "tool:NAME#2" or "model#3", or throws an error that lists what there is.
const Step& find_step(const Run& run, std::string_view selector);
/// The selector that names this step by what it is, such as "tool:lookup#2".
std::string step_selector(const Run& run, const Step& step);

/// The conversation as a model step saw it, without that step's reply.
std::vector<Message> messages_before(const Run& run, const Step& step);

std::string_view name_of(StepKind kind);
std::string_view name_of(Source source);
std::string_view name_of(Door door);
std::string_view name_of(Role role);
std::string_view name_of(RunKind kind);
std::string_view name_of(Ending ending);

}  // namespace elsewise
