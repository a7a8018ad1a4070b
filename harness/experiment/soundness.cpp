#include "harness/experiment/soundness.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"

namespace elsewise {
namespace {

bool is_recorded_tool(const Run& run, const std::string& name) {
  return std::ranges::any_of(
      run.steps, [&](const Step& s) { return s.kind == StepKind::tool && s.name == name && !s.is_error; });
}

/// What the trial printed or was told that shows it running into the sandbox, where the recording never did.
std::optional<std::string> sandbox_failure(const Run& recording, const Rerun& rerun) {
  const auto shows = [](const Step& step) {
    return step.kind == StepKind::tool && blames_sandbox(step.result);
  };
  if (std::ranges::any_of(recording.steps, shows)) return std::nullopt;
  for (const Step& step : rerun.run.steps) {
    if (step.source == Source::live && shows(step)) return step.name + ": " + excerpt(step.result, 200);
  }
  if (rerun.run.info.exit_status != 0 && blames_sandbox(rerun.output)) return std::string(trim(rerun.output));
  return std::nullopt;
}

Error cannot_work_here(const std::string& tool, const std::string& host, const std::string& evidence) {
  const std::string cause =
      fmt::format("{} worked when it was recorded, but cannot work in the sandbox", tool);
  if (host.empty())
    return refusal(cause + "\n" + evidence, "If it writes outside the workspace, record with --folder DIR.");
  return refusal(
      fmt::format("{}: it tries to reach {}", cause, host),
      fmt::format("Pass --open-host {} to let trials reach it, or replace the tool with --swap-tool.", host));
}

}  // namespace

void require_reproduced(const Subject& subject, int at, const Plan& plan, const Rehearsal& rehearsal,
                        bool allow_changed_tools) {
  const Run& run = subject.run;
  const auto in_prefix = [&](int number) {
    const auto step = std::ranges::find(run.steps, number, &Step::number);
    return number > 0 && step != run.steps.end() && step->ended <= plan.fork_tick;
  };
  for (const ChangedAnswer& answer : rehearsal.changed) {
    if (answer.now_fails && !in_prefix(answer.step))
      throw cannot_work_here(answer.tool, answer.blocked_host, answer.diff);
  }
  // Today's code is free to go its own way once it is past the fork.
  if (const auto& divergence = rehearsal.divergence;
      divergence && (!subject.todays_code || in_prefix(divergence->step))) {
    throw Unreproducible(refusal(
        fmt::format("a fork at step {} cannot be reproduced: {}", at, divergence->text()),
        "If the agent draws random numbers, reads the clock or reaches the network, give it those through "
        "an SDK or the MCP proxy, which can answer from the recording."));
  }
  for (const ChangedAnswer& answer : rehearsal.changed) {
    if (in_prefix(answer.step) || allow_changed_tools) continue;
    throw refusal(
        fmt::format(
            "a fork at step {} cannot be reproduced: at step {}, {} now answers differently every time\n{}",
            at, answer.step, answer.tool, answer.diff),
        fmt::format("It may keep state outside the workspace: record with --folder DIR. If its answers "
                    "simply vary, pass --noisy {}.",
                    answer.tool));
  }
  // A changed tool explains a changed end, and a failure that now ends well may have been a fluke.
  const bool ends_otherwise = (!rehearsal.changed_files.empty() && !allow_changed_tools) ||
                              (rehearsal.exit_status_changed && run.info.exit_status == 0) ||
                              (rehearsal.outcome_changed && run.info.outcome->passed);
  if (ends_otherwise && rehearsal.changed.empty() && !subject.todays_code) {
    throw refusal(
        fmt::format("a fork at step {} cannot be reproduced: {}", at, rehearsal.difference(run)->text()),
        "The agent or its grader may depend on files outside the workspace: record with --folder DIR. For a "
        "file that simply varies, pass --noisy FILE.");
  }
}

bool break_if_blocked(const Run& recording, const Rehearsal& rehearsal, Rerun& rerun) {
  for (const auto& [host, tool] : rerun.findings.blocked_live) {
    if (rehearsal.harmless_hosts.contains(host)) continue;
    if (is_recorded_tool(recording, tool)) throw cannot_work_here(tool, host, "");
    rerun.mark_broken(fmt::format("{} tried to reach {}, which is not open", tool, host));
    return true;
  }
  return false;
}

void break_if_confined(const Run& recording, Rerun& rerun) {
  if (const auto failure = sandbox_failure(recording, rerun)) {
    rerun.mark_broken("the trial ran into the sandbox; record with --folder DIR, or pass --open-host. " +
                      *failure);
  }
}

}  // namespace elsewise
