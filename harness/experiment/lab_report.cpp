#include "harness/experiment/lab_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/text.h"

namespace elsewise {
namespace {

std::string listed(const auto& names) { return excerpt(fmt::format("{}", fmt::join(names, ", ")), 200); }

ReceiptLine outcome_line(const Subject& subject) {
  const std::string& grade = subject.setting.launch.grade;
  const std::string judge = grade.empty()     ? "as the agent declares it"
                            : grade == "exit" ? "the agent's exit status"
                                              : "`" + grade + "`";
  return {Standing::observed,
          fmt::format("{}, when the agent ends; a trial fails at {} steps or {:.0f} seconds", judge,
                      subject.max_steps, subject.setting.time_limit.count())};
}

ReceiptLine interference_line(const LabOptions& options, const LabNotes& notes) {
  if (!options.sandbox)
    return {Standing::unresolved, "there was no sandbox, so trials could reach each other and the outside"};
  if (!options.open_hosts.empty()) {
    return {Standing::unresolved,
            "trials shared " + listed(options.open_hosts) + ", whose state was not restored"};
  }
  if (!notes.changed_variables.empty()) {
    return {Standing::unresolved, "trials were isolated, but these variables are not as recorded: " +
                                      listed(notes.changed_variables)};
  }
  if (!notes.changed.empty()) {
    return {Standing::unresolved,
            "trials were isolated, but these no longer come out as they did, so some state "
            "lies outside the snapshot: " +
                listed(notes.changed)};
  }
  return {Standing::observed, "each trial had its own copy of the workspace, and no network but the model"};
}

}  // namespace

std::string run_label(const RunInfo& info) {
  return "run " + (info.name.empty() ? info.id.substr(0, 8) : info.name);
}

Json lab_json(Lab& lab) {
  const LabNotes notes = lab.notes();
  const Spending spent = lab.spent();
  Json drift = Json::array();
  for (const auto& [step, diff] : notes.drift) drift.push_back({{"step", step}, {"diff", diff}});
  return {
      {"model_calls", spent.calls},
      {"usage", {{"input_tokens", spent.usage.input_tokens}, {"output_tokens", spent.usage.output_tokens}}},
      {"reused_trials", notes.reused_trials},
      {"reused_model_calls", notes.reused_calls},
      {"shared_answers", notes.shared_answers},
      {"stopped_by_limits", notes.stopped_by_limits},
      {"restarts", notes.restarts},
      {"dropped_thinking", notes.dropped_thinking},
      {"noisy", notes.noisy},
      {"changed_tools", notes.changed},
      {"changed_variables", notes.changed_variables},
      {"blocked_hosts", notes.blocked_hosts},
      {"drift", drift}};
}

std::string lab_text(Lab& lab) {
  const LabNotes notes = lab.notes();
  const Spending spent = lab.spent();
  std::string text = "Cost: " + counted(spent.calls, "model call");
  if (const auto tokens = spent.usage.input_tokens + spent.usage.output_tokens; tokens > 0)
    text += ", " + counted(tokens, "token");
  text += ".\n";
  const auto say = [&](bool applies, const std::string& line) { text += applies ? line + '\n' : ""; };
  say(notes.reused_trials > 0,
      fmt::format("Reused {} from the store, saving {}; --fresh runs them anew.",
                  counted(notes.reused_trials, "trial"), counted(notes.reused_calls, "call")));
  say(notes.shared_answers > 0,
      counted(notes.shared_answers, "identical request") + " shared an answer already paid for.");
  say(notes.stopped_by_limits > 0,
      counted(notes.stopped_by_limits, "trial") + " reached the step or time limit and counted as failed.");
  say(notes.restarts > 0, "The agent was started again after " + counted(notes.restarts, "trial") +
                              " that left a process behind, or a file in /tmp or the home folder.");
  say(!notes.noisy.empty(), "Noisy, varying from one rerun to the next: " + listed(notes.noisy) + ".");
  say(!notes.changed.empty(), "Steadily otherwise than when recorded: " + listed(notes.changed) + ".");
  say(!notes.changed_variables.empty(),
      "Set otherwise than when recorded, and used as set now: " + listed(notes.changed_variables) + ".");
  say(!notes.drift.empty(), "Dates or ids moved in " +
                                counted(static_cast<long long>(notes.drift.size()), "recorded request") +
                                ".");
  say(!notes.blocked_hosts.empty(), "Blocked by the sandbox: " + listed(notes.blocked_hosts) + ".");
  say(notes.dropped_thinking,
      "Earlier thinking blocks were dropped: they are signed for the old prompt, tools or model.");
  return text;
}

std::optional<std::string> model_only_note(const Run& run, int at, const Intervention& intervention) {
  if (at == 0 || intervention.edits.empty()) return std::nullopt;
  const Step& step = find_step(run, std::to_string(at));
  if (step.kind != StepKind::tool || step.door != Door::proxy) return std::nullopt;
  return step.name +
         " runs inside the agent, so the change reaches what the model sees and not the agent's own "
         "variables.";
}

Receipt replay_receipt(Lab& lab, const std::vector<const Subject*>& subjects) {
  const bool one_grader = std::ranges::all_of(subjects, [&](const Subject* s) {
    return s->setting.launch.grade == subjects.front()->setting.launch.grade;
  });
  return {.outcome = one_grader ? outcome_line(*subjects.front())
                                : ReceiptLine{Standing::observed, "each run's own grader"},
          .adjustment = {Standing::observed,
                         "none is needed: the arms start from one snapshot and differ only by the change"},
          .overlap = {Standing::observed, "complete: every arm is run from every fork"},
          .interference = interference_line(lab.options(), lab.notes())};
}

}  // namespace elsewise
