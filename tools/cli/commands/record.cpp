#include "harness/replay/presets.h"
#include "harness/replay/recorder.h"
#include "harness/run/run_json.h"
#include "tools/cli/command.h"
#include "tools/cli/run_text.h"

namespace elsewise {
namespace {

constexpr int default_max_steps = 100'000;

RecordOptions read_options(const Arguments& arguments) {
  RecordOptions options{.command = arguments.texts("COMMAND"),
                        .name = arguments.text("--name").value_or(""),
                        .tags = arguments.pairs("--tag"),
                        .folders = {arguments.text("--workspace").value_or(".")},
                        .grade = arguments.text("--grade").value_or(""),
                        .seed = arguments.seed(),
                        .upstreams = arguments.texts("--upstream"),
                        .max_steps = static_cast<int>(
                            arguments.integer("--max-steps", 1, 1'000'000).value_or(default_max_steps)),
                        .output = arguments.has("--json") ? STDERR_FILENO : STDOUT_FILENO};
  if (const auto preset = arguments.text("--preset")) options.command = with_preset(options.command, *preset);
  for (const std::string& folder : arguments.texts("--folder")) options.folders.emplace_back(folder);
  for (const std::string& path : arguments.texts("--exclude")) options.exclude.emplace_back(path);
  if (const auto seconds = arguments.number("--timeout", 0.001, 1e7)) options.time_limit = Seconds(*seconds);
  return options;
}

Output run_record(const Arguments& arguments) {
  const RecordOptions options = read_options(arguments);
  Store store(arguments.store_path(), Store::Open::or_create);
  const Run run = record(store, options);
  if (step_count(run) == 0 && run.info.exit_status == 0) {
    throw bad_input("the agent made no call that Elsewise could see, so run " + run.info.id + " has no steps",
                    "Its client must take its address from OPENAI_BASE_URL, ANTHROPIC_BASE_URL or "
                    "GOOGLE_GEMINI_BASE_URL; name any other variable with --upstream VARIABLE=URL, and use "
                    "--preset for Codex. Tools can be "
                    "attached with an SDK or 'elsewise mcp'. See docs/attaching.md.");
  }
  return {info_json(run.info), "Recorded " + run_summary(run), run.info.exit_status};
}

}  // namespace

Command record_command() {
  return {"record",
          "Run an agent and record every model call, tool call and change to its workspace",
          {"elsewise record --name refund-bug --grade 'python3 grade.py' -- python3 agent.py"},
          {{.name = "COMMAND", .help = "The agent, after --", .required = true, .repeats = true},
           {"--name", "NAME", "What to call the run; a name means the newest run that has it"},
           {"--workspace", "DIR", "The folder that the agent starts in and changes (default: this one)"},
           {"--grade", "CMD", "Exits 0 if the final workspace is right; 'exit' uses the agent's own status"},
           {"--seed", "S", "Seed the SDK's draws, and model calls that set no seed"},
           {.name = "--tag", .value = "KEY=VALUE", .help = "Label the run", .repeats = true},
           {.name = "--folder", .value = "DIR", .help = "Snapshot this folder too", .repeats = true},
           {.name = "--exclude",
            .value = "PATH",
            .help = "Leave this out of snapshots; trials can only read it",
            .repeats = true},
           {.name = "--upstream", .value = "[VARIABLE=]URL", .help = "Where model calls go", .repeats = true},
           {"--preset", "NAME", "Attach an agent that reads its address from a file: codex"},
           {"--timeout", "SECONDS", "Stop the agent after this long"},
           {"--max-steps", "N", "Stop the agent after this many steps (default: 100000)"}},
          run_record};
}

}  // namespace elsewise
