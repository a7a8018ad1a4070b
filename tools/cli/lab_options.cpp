#include "tools/cli/lab_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "harness/experiment/cluster/executor.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr std::int64_t max_count = 1'000'000'000'000;

std::optional<std::string> text_option(const Arguments& arguments, const std::string& name) {
  const auto typed = arguments.text(name);
  return typed ? std::optional(text_or_file(*typed)) : std::nullopt;
}

std::shared_ptr<Executor> read_executor(const Arguments& arguments) {
  const auto name = arguments.text("--executor");
  if (name && arguments.has("--rate"))
    throw bad_input("--rate cannot pace calls that other machines make", "Lower --jobs instead.");
  return name ? std::make_shared<Executor>(*name) : nullptr;
}

}  // namespace

std::vector<Option> rerun_options() {
  return {
      {"--grade", "CMD",
       "Grade with this command instead of the recorded one, or 'exit' for the exit status"},
      {"--current", "", "Run the code that is in the workspace now, not the recorded copy"},
      {"--workspace", "DIR", "Where the workspace is now, if it has moved"},
      {.name = "--noisy", .value = "NAME", .help = "A tool or file that is known to vary", .repeats = true},
      {"--timeout", "SECONDS",
       "Fail a trial after this long (default: ten times the recording, at least 300)"},
      {"--max-steps", "N",
       "Fail a trial after this many steps (default: ten times the recording, at least 200)"},
      {"--mcp", "COMMAND", "For an imported run: an MCP server with its tools, to run on to the end"},
      {"--ask", "MODEL", "For an imported run: the model to ask in every arm (default: the log's)"},
      {"--trust", "", "Run the commands of a run that someone else recorded"},
      {"--no-shortcuts", "", "Give every trial a new process and a new copy of the workspace"},
      {"--no-sandbox", "", "Let trials reach the network and files outside the workspace"},
  };
}

std::vector<Option> live_options() {
  return {
      {.name = "--upstream", .value = "[VARIABLE=]URL", .help = "Where live model calls go", .repeats = true},
      {.name = "--open-host",
       .value = "HOST[:PORT]",
       .help = "Let tools reach this host after the fork",
       .repeats = true},
      {"--budget", "CALLS", "Make at most this many model calls"},
      {"--token-budget", "TOKENS", "Make no further model call after this many tokens"},
      {"--rate", "CALLS", "Make at most this many model calls a minute"},
  };
}

std::vector<Option> experiment_options() {
  return {
      {"--seed", "S", "Fixes every trial's draws (default: 0)"},
      {"-j,--jobs", "J", "Run this many trials at once (default: the cores, at most 4)"},
      {"--fresh", "", "Run every trial anew instead of reusing stored ones"},
      {"--executor", "ray", "Run the trials on the Ray cluster at RAY_ADDRESS; --jobs is then 16 by default"},
  };
}

std::vector<Option> change_options() {
  return {
      {.name = "--at",
       .value = "STEP",
       .help = "A number, tool:NAME, tool:NAME#2, model#3, or 0 for the start",
       .required = true},
      {.name = "--result",
       .value = "TEXT|@FILE",
       .help = "What the step answers instead; its side effects stay",
       .repeats = true},
      {"--result-from", "RUN", "Take the answer from the same call in another run"},
      {"--patch", "JSON|@FILE", "Change a JSON result by a merge patch or a JSON Patch"},
      {"--error", "TEXT|@FILE", "Make the tool fail with this"},
      {"--every-call", "", "Do that at every later call of the tool too"},
      {"--drop-effects", "", "Undo the call's side effects"},
      {"--swap-tool", "CMD", "Run this in the tool's place from here on: arguments in, result out"},
      {"--resample", "", "Run the step itself again"},
      {.name = "--also",
       .value = "STEP=TEXT|@FILE",
       .help = "Change a later call's answer too",
       .repeats = true},
      {"--prompt", "TEXT|@FILE", "Replace the system prompt"},
      {.name = "--edit-prompt",
       .value = "OLD=>NEW",
       .help = "Replace text in the system prompt",
       .repeats = true},
      {"--model", "NAME", "Call this model instead"},
      {.name = "--write",
       .value = "PATH=TEXT|@FILE",
       .help = "Write a workspace file at the fork",
       .repeats = true},
      {.name = "--remove", .value = "PATH", .help = "Remove a workspace file at the fork", .repeats = true},
      {"--randomness", "POLICY", "paired (default), recorded or independent"},
  };
}

LabOptions read_lab_options(const Arguments& arguments) {
  return {
      .sandbox = !arguments.has("--no-sandbox"),
      .upstreams = arguments.texts("--upstream"),
      .open_hosts = arguments.list("--open-host"),
      .noisy = arguments.list("--noisy"),
      .allowance = {arguments.integer("--budget", 0, max_count),
                    arguments.integer("--token-budget", 0, max_count), arguments.number("--rate", 0.01, 1e9)},
      .reuse_trials = !arguments.has("--fresh"),
      .shortcuts = !arguments.has("--no-shortcuts"),
      .executor = read_executor(arguments)};
}

SubjectOptions read_subject_options(const Arguments& arguments) {
  SubjectOptions options{.grade = arguments.text("--grade"),
                         .workspace = arguments.text("--workspace"),
                         .todays_code = arguments.has("--current"),
                         .trusted = arguments.has("--trust"),
                         .max_steps = arguments.integer("--max-steps", 1, 1'000'000),
                         .tool_server = arguments.text("--mcp"),
                         .model = arguments.text("--ask")};
  if (const auto seconds = arguments.number("--timeout", 0.001, 1e7)) options.time_limit = Seconds(*seconds);
  return options;
}

int read_jobs(const Arguments& arguments) {
  const unsigned usual =
      arguments.has("--executor") ? 16 : std::clamp(std::thread::hardware_concurrency(), 1U, 4U);
  return static_cast<int>(arguments.integer("--jobs", 1, 4096).value_or(usual));
}

Randomness read_randomness(const Arguments& arguments) {
  return parse_randomness(arguments.text("--randomness").value_or("paired"));
}

std::string rerun_flags(const Arguments& arguments) {
  std::string flags;
  for (const Option& option :
       rerun_options() +
           std::vector<Option>{{"--upstream", "URL"}, {"--open-host", "HOST"}, {"--store", "PATH"}}) {
    if (option.value.empty() && arguments.has(option.name)) flags += ' ' + option.name;
    for (const std::string& value :
         option.value.empty() ? std::vector<std::string>{} : arguments.texts(option.name)) {
      if (option.value != "URL" || value.find_first_of("@?") == std::string::npos)
        flags += fmt::format(" {} {}", option.name, shell_quote(value));
    }
  }
  return flags;
}

std::vector<Change> read_changes(const Arguments& arguments) {
  Change change{.result_from = arguments.text("--result-from"),
                .patch = text_option(arguments, "--patch"),
                .error = text_option(arguments, "--error"),
                .swap_tool = arguments.text("--swap-tool"),
                .every_call = arguments.has("--every-call"),
                .drop_effects = arguments.has("--drop-effects"),
                .resample = arguments.has("--resample"),
                .prompt = text_option(arguments, "--prompt"),
                .model = arguments.text("--model")};
  for (const auto& [step, result] : arguments.pairs("--also"))
    change.also.emplace_back(step, text_or_file(result));
  for (const std::string& edit : arguments.texts("--edit-prompt")) {
    const std::size_t arrow = edit.find("=>");
    if (arrow == std::string::npos) throw bad_input("--edit-prompt takes OLD=>NEW, not '" + edit + "'");
    change.prompt_edits.emplace_back(edit.substr(0, arrow), edit.substr(arrow + 2));
  }
  for (const auto& [path, content] : arguments.pairs("--write")) change.files[path] = bytes_or_file(content);
  for (const std::string& path : arguments.texts("--remove")) change.files[path] = std::nullopt;

  std::vector<Change> changes;
  for (const std::string& result : arguments.texts("--result"))
    changes.emplace_back(change).result = text_or_file(result);
  return changes.empty() ? std::vector{change} : changes;
}

}  // namespace elsewise
