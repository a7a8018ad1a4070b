#include "tools/cli/run_text.h"

#include <fmt/format.h>

#include "harness/experiment/lab_report.h"
#include "support/text.h"

namespace elsewise {

std::string outcome_text(const RunInfo& info) {
  if (!info.outcome)
    return info.ending == Ending::exited ? "not graded" : replace_all(name_of(info.ending), "_", " ");
  const std::string verdict = info.outcome->passed ? "passed" : "failed";
  return info.outcome->score ? fmt::format("{} (score {:g})", verdict, *info.outcome->score) : verdict;
}

std::string run_summary(const Run& run) {
  const RunInfo& info = run.info;
  std::string text =
      fmt::format("{}: {}, {}\n", run_label(info), counted(step_count(run), "step"), outcome_text(info));
  if (!info.problem.empty()) text += info.problem + '\n';
  if (info.outcome && !info.outcome->detail.empty() && info.outcome->detail != info.problem) {
    text +=
        "grader: " + excerpt(info.outcome->detail.substr(info.outcome->detail.rfind('\n') + 1), 200) + '\n';
  }
  return text;
}

std::string step_content(const Step& step) {
  const std::string error = step.is_error ? "error: " : "";
  if (step.kind == StepKind::tool) return step.has_result ? error + step.result : "(no result)";
  std::string text = step.is_error ? error + step.result : step.reply.text;
  for (const ToolCall& call : step.reply.calls)
    text += fmt::format("{}{}({})", text.empty() ? "" : "\n", call.name, call.arguments);
  return text;
}

std::vector<std::string> step_row(const Step& step) {
  const std::string asked =
      step.kind == StepKind::tool && step.asked_by == 0 ? excerpt(step.arguments, 24) + " → " : "";
  const std::string thread = step.conversation > 0 ? fmt::format(" [{}]", step.conversation) : "";
  return {std::to_string(step.number), std::string(name_of(step.kind)), excerpt(step.name, 28) + thread,
          std::string(name_of(step.source)), excerpt(asked + step_content(step), 72)};
}

std::string steps_text(const Run& run, int first) {
  std::vector<std::vector<std::string>> rows;
  for (const Step& step : run.steps) {
    if (step.number == 0 || step.number < first) continue;
    rows.push_back(step_row(step));
    // Only a fork has steps from more than one source.
    if (run.info.parent.empty()) rows.back().erase(rows.back().begin() + 3);
  }
  return columns(rows);
}

}  // namespace elsewise
