#include <fmt/format.h>

#include "harness/experiment/comparison.h"
#include "harness/replay/launch.h"
#include "harness/run/run_json.h"
#include "harness/run/run_store.h"
#include "tools/cli/command.h"
#include "tools/cli/run_text.h"

namespace elsewise {
namespace {

Output show_step(Store& store, const Run& run, const Step& step) {
  Json json = step_json(step);
  std::string text = fmt::format("Step {} ({}), {}, {}\n\n", step.number, step_selector(run, step), step.name,
                                 name_of(step.source));
  for (const Message& message : step.input)
    text += fmt::format("{}: {}\n\n", name_of(message.role), message.text);
  if (step.kind == StepKind::tool) text += "arguments: " + step.arguments + "\n\n";
  text += fmt::format("{}: {}\n", step.kind == StepKind::tool ? "result" : "assistant", step_content(step));
  if (!step.http.method.empty())
    json.update({{"request", step.http.request.bytes()}, {"response", step.http.answer.body}});
  json["changes"] = changes_json(store, snapshot_before(run, step), step.after);
  return {json, text + changes_text(json["changes"])};
}

Output run_show(const Arguments& arguments) {
  Store store(arguments.store_path(), Store::Open::existing);
  const Run run = load_run(store, *arguments.text("RUN"));
  if (const auto step = arguments.text("--step")) return show_step(store, run, find_step(run, *step));
  if (arguments.has("--json")) return {run_json(run)};
  std::string text = run_summary(run);
  if (!run.launch.command.empty()) text += "agent: " + command_line(run.launch.command) + '\n';
  if (!run.info.parent.empty()) {
    text += fmt::format("forked from {} at step {}: {}\n", run.info.parent.substr(0, 8), run.info.forked_at,
                        run.info.change);
  }
  return {Json::object(), text + '\n' + steps_text(run)};
}

}  // namespace

Command show_command() {
  return {"show",
          "Show a run's steps, or one step in full",
          {"elsewise show refund-bug", "elsewise show refund-bug --step tool:lookup"},
          {{.name = "RUN", .help = "A name or the start of an id", .required = true},
           {"--step", "STEP", "Show this step in full, with what it changed"}},
          run_show};
}

}  // namespace elsewise
