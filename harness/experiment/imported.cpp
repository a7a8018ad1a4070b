#include "harness/experiment/imported.h"

#include <fmt/format.h>

#include "harness/replay/launch.h"
#include "harness/replay/workspace_secrets.h"
#include "harness/run/run_store.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

bool has_server(const Subject& subject) { return !subject.setting.launch.command.empty(); }

bool is_openai_model(std::string_view model) {
  return model.starts_with("gpt-") || model.starts_with("chatgpt-") || model.starts_with("ft:") ||
         (model.size() >= 2 && model[0] == 'o' && model[1] >= '1' && model[1] <= '9');
}

}  // namespace

bool is_imported(Store& store, const Run& run) {
  RunInfo info = run.info;
  while (!info.parent.empty()) info = find_run(store, info.parent);
  return info.kind == RunKind::imported;
}

void adopt_log(Run& run, const fs::path& workspace, const Hash& snapshot, const SubjectOptions& options,
               Secrets& secrets) {
  if (options.agent || options.todays_code) {
    throw refusal("an imported run has no recorded requests to hold an agent to",
                  "Record the agent with 'elsewise record'.");
  }
  if (options.grade == "exit")
    throw bad_input("an imported run has no agent, and so no exit status to grade");
  run.info.outcome.reset();
  run.launch = {.folders = {workspace}};
  if (options.tool_server) {
    learn_from_command(secrets, split(*options.tool_server, ' '));
    run.launch.command = {"/bin/sh", "-c", secrets.hidden(*options.tool_server)};
  }
  run.launch.seal = seal_of(run.launch);
  run.initial = run.final = {{snapshot}};
  for (Step& step : run.steps) {
    step.after = run.initial;
    if (step.kind != StepKind::model) continue;
    step.http.route = log_route;
    step.http.dialect = "chat";
  }
}

void check_log_upstream(const Subject& subject, const Intervention& intervention, Upstreams& upstreams) {
  const std::string& chosen = subject.setting.log->model;
  const std::string model = intervention.model.value_or(chosen.empty() ? subject.run.info.model : chosen);
  if (model.empty() || is_openai_model(model) || !upstreams.is_default(std::string(log_route))) return;
  throw refusal(fmt::format("the log does not say where {} is served", model),
                "Name a server that speaks Chat Completions with --upstream URL or OPENAI_BASE_URL, and put "
                "its key in OPENAI_API_KEY.");
}

std::string_view continuation_kind(const Subject& subject) {
  if (!subject.setting.log) return "agent";
  return has_server(subject) ? "mcp_tools" : "next_reply";
}

std::optional<std::string> continuation_note(const Subject& subject) {
  if (!subject.setting.log) return std::nullopt;
  if (!has_server(subject)) {
    return "The run is imported and has no environment, so a trial is the model's next reply alone: no tool "
           "runs.";
  }
  return "The run is imported, so the MCP server's tools ran in place of its own, until a reply asked for "
         "none.";
}

void amend_for_log(Receipt& receipt, const Subject& subject) {
  const std::string& grade = subject.setting.launch.grade;
  const LogSetting& log = *subject.setting.log;
  receipt.outcome = {
      Standing::observed,
      has_server(subject)
          ? fmt::format("`{}`, once a reply asks for no tool; tools came from the MCP server `{}`, and no "
                        "user spoke after the fork",
                        grade, subject.setting.launch.command.back())
          : fmt::format(
                "`{}` on the model's next reply alone, not on how the run would have ended; no tool ran",
                grade)};
  receipt.arms.standing = Standing::assumed;
  receipt.arms.text +=
      ". The log is taken to hold all that the model saw; media are sent as markers, and thinking and "
      "sampling settings not at all";
  if (log.tools.empty()) {
    receipt.arms.text +=
        has_server(subject)
            ? ". The tools' definitions are the server's"
            : ". It defines no tools, so only those that it shows in use were offered, undescribed";
  }
}

}  // namespace elsewise
