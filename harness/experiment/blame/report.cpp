#include "harness/experiment/blame/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "harness/experiment/lab_report.h"
#include "harness/experiment/typed_text.h"
#include "harness/run/run_json.h"
#include "harness/run/run_store.h"
#include "support/text.h"

namespace elsewise::blame {
namespace {

std::string listed(const Report& report, const std::vector<Cause>& causes) {
  std::vector<int> steps(causes.size());
  std::ranges::transform(causes, steps.begin(), &Cause::step);
  std::ranges::sort(steps);
  std::string text;
  for (const int step : steps)
    text += (text.empty() ? "" : step == steps.back() ? " and " : ", ") + report.label(step);
  return text;
}

std::string verdict_sentence(const Report& report) {
  constexpr std::array relations = {"", ", and only together", ", each on its own", ""};
  const Diagnosis& diagnosis = report.diagnosis;
  const std::string run = run_label(report.subject.subject().run.info);
  const std::string steps = listed(report, diagnosis.causes);
  switch (diagnosis.verdict) {
    case Verdict::step:
      return fmt::format("In {}, {} is to blame.", run, steps);
    case Verdict::several:
      return fmt::format("In {}, {} are to blame{}.", run, steps,
                         relations.at(static_cast<std::size_t>(diagnosis.relation)));
    case Verdict::none:
      return fmt::format(
          "In {}, no step raises the chance of failure by {:g} points{}", run,
          100 * report.options.min_effect,
          diagnosis.curve.front().count.failure_rate() < mostly
              ? ": the failure was chance, or the grader's."
              : ". Yet most reruns from the start fail, so suspect the task, the prompt or the grader.");
    case Verdict::doomed:
      return fmt::format("Reruns of {} fail from the very start, so the fault is a standing one.{}", run,
                         steps.empty() ? "" : " Another answer at " + steps + " repairs it.");
    default:
      return fmt::format("The trials so far do not show which step of {} is to blame, if any.", run);
  }
}

/// The options that give the step at the fork its answer. One that is awkward to type is taken from its run.
std::string answer_options(const StoredCase& subject, const Pin& pin, const std::string& repaired_run) {
  constexpr std::size_t longest_typed = 200;
  const Edit edit = subject.edit_for(pin);
  if (edit.value.size() > longest_typed || printable(edit.value) != edit.value)
    return "--result-from " + repaired_run;
  const std::string option = edit.action == Edit::Action::fail ? "--error" : "--result";
  return option + (edit.value.starts_with('-') ? '=' : ' ') + shell_quote(as_typed(edit.value));
}

/// `fork` refuses where a live tool no longer answers as recorded, which a tool that was wrong once never
/// does.
std::string noisy_options(const StoredCase& subject, int at, int keep) {
  std::set<std::string> tools;
  const Rehearsal& rehearsal = subject.lab().check_fork(subject.subject(), at);
  for (const ChangedAnswer& answer : rehearsal.changed) {
    if (answer.step > keep) tools.insert(answer.tool);
  }
  std::string options;
  for (const std::string& tool : tools) options += " --noisy " + shell_quote(tool);
  for (const fs::path& file : rehearsal.changed_files) options += " --noisy " + shell_quote(file.native());
  return options;
}

Json count_json(const Count& count) { return {{"failed", count.failed}, {"trials", count.total()}}; }

Json cause_json(const Report& report, const Cause& cause) {
  constexpr std::size_t most_alternatives = 5;
  const StoredCase& subject = report.subject;
  const Step& step = subject.recorded(cause.step);
  Json instead = Json::array();
  for (const Alternative& other : cause.instead) {
    if (instead.size() == most_alternatives) break;
    const auto origin = subject.origin(other.answer);
    instead.push_back({{"times", other.times},
                       {"run", origin ? Json(origin->run) : Json()},
                       {"step", step_json(subject.pinned({cause.step, other.answer}))}});
  }
  return {{"step", cause.step},
          {"selector", step_selector(subject.subject().run, step)},
          {"kind", name_of(step.kind)},
          {"name", step.name},
          {"estimate", cause.estimate},
          {"interval", {cause.interval.low, cause.interval.high}},
          {"level", cause.level},
          {"share", cause.share},
          {"basis", name_of(cause.basis)},
          {"with", count_json(cause.with)},
          {"without", count_json(cause.without)},
          {"batch", cause.batch},
          {"recorded", step_json(step)},
          {"instead", std::move(instead)}};
}

Json causes_json(const Report& report, const std::vector<Cause>& causes) {
  Json json = Json::array();
  for (const Cause& cause : causes) json.push_back(cause_json(report, cause));
  return json;
}

Json repair_json(const Report& report, const std::optional<Repair>& repair) {
  if (!repair) return nullptr;
  Json steps = Json::array();
  for (const Pin& pin : repair->attempt.setup.pins) steps.push_back(pin.step);
  return {{"steps", steps},
          {"run", repair->run},
          {"seed", repair->attempt.seed},
          {"command", report.command_for(*repair)}};
}

}  // namespace

std::string Report::label(int step) const {
  return fmt::format("step {} ({})", step, step_selector(subject.subject().run, subject.recorded(step)));
}

std::string Report::summary() const {
  std::string verdict = verdict_sentence(*this);
  if (diagnosis.standing.empty()) return verdict;
  return fmt::format("{} Reruns also repeat a standing fault, which another answer at {} repairs.", verdict,
                     listed(*this, diagnosis.standing));
}

std::string Report::command_for(const Repair& repair) const {
  const auto& [setup, seed] = repair.attempt;

  const RunInfo& info = subject.subject().run.info;
  const bool named = !info.name.empty() && find_run(subject.lab().store(), info.name).id == info.id;
  const int at = setup.pins.empty() ? setup.keep : setup.pins.front().step;
  std::string command = fmt::format("elsewise fork {} --at {}", named ? shell_quote(info.name) : info.id, at);
  for (const Pin& pin : setup.pins) {
    command +=
        pin == setup.pins.front()
            ? ' ' + answer_options(subject, pin, repair.run)
            : " --also " + shell_quote(fmt::format("{}={}", pin.step, as_typed(subject.edit_for(pin).value)));
  }
  return fmt::format("{} --seed {}{}{}", command, seed, noisy_options(subject, at, setup.keep), flags);
}

Receipt Report::receipt() const {
  const Subject& rerun = subject.subject();
  const RunInfo& info = rerun.run.info;
  Receipt receipt = replay_receipt(subject.lab(), {&rerun});
  receipt.population = {Standing::observed,
                        fmt::format("reruns of {}, in the replay environment", run_label(info))};
  receipt.arms = {
      Standing::observed,
      fmt::format("a step as recorded, against the step run again or replaced. Otherwise {} code{}",
                  rerun.todays_code ? "today's" : "the recorded workspace's",
                  info.model.empty() ? "" : ", and the model " + info.model + " as it is served today")};
  receipt.assignment = {
      Standing::observed,
      fmt::format("paired randomness from seed {}; a step is confirmed on seeds that the search did not use",
                  options.seed)};
  receipt.effect = {Standing::unresolved, "nothing is confirmed"};
  if (diagnosis.verdict != Verdict::inconclusive) {
    receipt.effect = {
        Standing::observed,
        "the chance of blaming an innocent step is at most 5%, over all steps and looks. It describes "
        "reruns, and does not prove what happened in the recorded run"};
  }
  receipt.missing = {Standing::observed, "no trial broke"};
  if (diagnosis.broken > 0) {
    receipt.missing = {
        Standing::unresolved,
        fmt::format("{} stayed broken, and the intervals of the blamed steps take them at their worst ({})",
                    counted(diagnosis.broken, "trial"), excerpt(subject.problem(), 160))};
  }
  return receipt;
}

Json Report::json() const {
  constexpr std::array limits = {"finished", "budget", "trial_limit", "broken", "interrupted"};

  Json curve = Json::array();
  for (const auto& [keep, count, interval] : diagnosis.curve) {
    curve.push_back({{"step", keep},
                     {"failed", count.failed},
                     {"trials", count.total()},
                     {"rate", count.failure_rate()},
                     {"interval", {interval.low, interval.high}}});
  }
  Json json = {
      {"verdict", name_of(diagnosis.verdict)},
      {"summary", summary()},
      {"run", subject.subject().run.info.id},
      {"steps", causes_json(*this, diagnosis.causes)},
      {"relation", diagnosis.relation == Relation::unknown ? Json() : Json(name_of(diagnosis.relation))},
      {"repair", repair_json(*this, diagnosis.repair)},
      {"standing", causes_json(*this, diagnosis.standing)},
      {"standing_repair", repair_json(*this, diagnosis.standing_repair)},
      {"curve", std::move(curve)},
      {"candidates", diagnosis.candidates},
      {"stopped", limits.at(static_cast<std::size_t>(diagnosis.limit))},
      {"narrowed", diagnosis.narrowed ? Json(*diagnosis.narrowed) : Json()},
      {"more_model_calls", diagnosis.more_calls > 0 ? Json(diagnosis.more_calls) : Json()},
      {"trials", diagnosis.trials},
      {"broken", diagnosis.broken},
      {"budget", budget_of(subject, options)},
      {"min_effect", options.min_effect},
      {"seed", options.seed}};
  json.update(lab_json(subject.lab()));
  json["receipt"] = receipt_json(receipt());
  return json;
}

}  // namespace elsewise::blame
