#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "harness/causal/logs/wording.h"
#include "harness/experiment/effect_report.h"
#include "harness/experiment/imported.h"
#include "harness/experiment/lab_report.h"
#include "support/text.h"

namespace elsewise {
namespace {

std::string whose(const EffectResult& result) {
  const auto count = static_cast<long long>(result.subjects.size());
  return count == 1 ? run_label(result.subjects.front()->run.info) : counted(count, "run");
}

std::string where(const EffectResult& result) {
  return result.subjects.size() == 1 ? fmt::format("step {}", result.forks.front().front().at)
                                     : result.options.at;
}

std::string coupling_text(const Coupling& coupling) {
  if (coupling.verdict == Coupled::unknown) return "the coupling cannot be measured, as an arm never varied";
  return fmt::format("the arms were {}: they agreed in {} of pairs, and would in {} by chance",
                     coupling.verdict == Coupled::coupled ? "coupled" : "not coupled",
                     percent(coupling.agreement), percent(coupling.chance_agreement));
}

std::string points_text(const PairedEffect& effect, double level) {
  const std::string estimate =
      effect.estimate ? fmt::format("{:+.1f} points", 100 * *effect.estimate) : "unknown";
  return fmt::format("{}, {:g}% interval {}", estimate, 100 * level, in_points(effect.interval));
}

std::string reading(const PairedEffect& effect) {
  if (!effect.estimate) return "No pair finished, so nothing is known.";
  if (effect.interval.low > 0) return "The change helps.";
  return effect.interval.high < 0 ? "The change harms." : "These trials do not show that the change matters.";
}

std::vector<std::string> arm_row(const char* name, const Arm& arm) {
  return {name, fmt::format("{} of {} pass", arm.passed, arm.passed + arm.failed),
          arm.rate ? percent(*arm.rate) : "", arm.broken > 0 ? fmt::format("{} broken", arm.broken) : ""};
}

std::string causation_line(const char* name, const char* meaning, const std::optional<Causation>& causation) {
  if (!causation) return "";
  return fmt::format("{}: {} of {} (at these rates, any coupling gives {} to {}).\n", name,
                     percent(causation->estimate), meaning, percent(causation->bounds.low),
                     percent(causation->bounds.high));
}

std::string arm_text(const EffectResult& result, std::size_t change) {
  const PairedEffect& effect = result.effects[change];
  const PairTable& table = effect.table;
  std::string text = fmt::format("At {} of {}, {}\n\n", where(result), whose(result),
                                 describe(result.forks.front()[change].treated));
  text += columns({arm_row("treated", effect.treated), arm_row("control", effect.control)});
  text +=
      fmt::format("\nEffect: {}. {}\n", points_text(effect, result.options.stopping.level), reading(effect));
  if (result.subjects.size() > 1) {
    text += fmt::format("That interval is for runs like these; for just these runs it is {}.\n",
                        in_points(effect.interval_these_runs));
  }
  if (const auto& score = effect.score) {
    text += fmt::format("Score: {:.4g} against {:.4g}, a difference of {:+.4g}", score->treated,
                        score->control, score->estimate);
    text += score->interval
                ? fmt::format(" [{:+.4g}, {:+.4g}].\n", score->interval->low, score->interval->high)
                : ".\n";
  }
  text +=
      '\n' +
      columns(
          {{"", "control passes", "control fails"},
           {"treated passes", fmt::format("{} always", table.always), fmt::format("{} helped", table.helped)},
           {"treated fails", fmt::format("{} harmed", table.harmed), fmt::format("{} never", table.never)}});
  return text + '\n' +
         causation_line("Sufficiency", "the control's failures pass with the change", effect.sufficiency) +
         causation_line("Necessity", "the treated passes fail without it", effect.necessity);
}

std::string end_text(const EffectResult& result) {
  constexpr std::array reasons = {
      "as asked",
      "when the sign was known",
      "when the interval was narrow enough",
      "at --max-pairs, undecided",
      "when the budget ran out; the same command with a larger one goes on from here",
      "when it was interrupted; the same command goes on from here"};
  return fmt::format("Stopped after {}, {}.\n", counted(static_cast<long long>(result.sets.size()), "pair"),
                     reasons.at(static_cast<std::size_t>(result.end)));
}

const Trial* find_trial(const EffectResult& result, auto wanted) {
  for (const TrialSet& set : result.sets) {
    if (wanted(set.control)) return &set.control;
    if (const auto found = std::ranges::find_if(set.treated, wanted); found != set.treated.end())
      return &*found;
  }
  return nullptr;
}

ReceiptLine missing_line(const EffectResult& result) {
  const Trial* broken = find_trial(result, [](const Trial& trial) { return trial.broken(); });
  if (broken == nullptr) return {Standing::observed, "no trial broke"};
  int treated = 0;
  for (const PairedEffect& effect : result.effects) treated += effect.treated.broken;
  return {
      Standing::unresolved,
      fmt::format(
          "{} treated and {} control trials stayed broken, and the interval takes them at their worst ({})",
          treated, result.effects.front().control.broken, excerpt(broken->info.problem, 160))};
}

}  // namespace

std::string in_points(const Interval& interval) {
  return fmt::format("[{:+.1f}, {:+.1f}]", 100 * interval.low, 100 * interval.high);
}

std::optional<std::string> grader_warning(const EffectResult& result) {
  const Trial* graded = find_trial(result, [](const Trial& trial) { return !trial.broken(); });
  const Trial* passed =
      find_trial(result, [](const Trial& trial) { return !trial.broken() && trial.info.outcome->passed; });
  if (graded == nullptr || passed != nullptr) return std::nullopt;
  return graded->info.outcome->detail;
}

Receipt effect_receipt(Lab& lab, const EffectResult& result) {
  constexpr std::array policies = {"both arms get the same fresh draws",
                                   "every trial gets the recorded run's draws", "no draws are shared"};
  const EffectOptions& options = result.options;
  const RunInfo& first = result.subjects.front()->run.info;
  const Fork& fork = result.forks.front().front();
  Receipt receipt = replay_receipt(lab, result.subjects);
  receipt.population = {Standing::observed, fmt::format("reruns of {} from {}, in the replay environment",
                                                        whose(result), where(result))};
  if (result.subjects.size() > 1) {
    receipt.population.standing = Standing::assumed;
    receipt.population.text += "; the runs are taken as a random sample of those that the question is about";
  }
  const Subject& subject = *result.subjects.front();
  const std::optional<LogSetting>& log = subject.setting.log;
  const std::string& model = log && !log->model.empty() ? log->model : first.model;
  const char* rest = log                   ? "the log's conversation"
                     : subject.todays_code ? "today's code"
                                           : "the recorded workspace's code";
  receipt.arms = {
      Standing::observed,
      fmt::format("treated: {}. control: {}. Otherwise {}{}", describe(fork.treated), describe(fork.control),
                  rest, model.empty() ? "" : ", and the model " + model + " as it is served today")};
  receipt.assignment = {Standing::observed,
                        fmt::format("{} randomness from seed {}, so {}; {}", name_of(options.randomness),
                                    options.seed, policies.at(static_cast<std::size_t>(options.randomness)),
                                    coupling_text(result.effects.front().coupling))};
  receipt.effect = {
      result.decided() ? Standing::observed : Standing::unresolved,
      fmt::format("{}{}. It describes reruns, and does not prove what happened in the recorded run",
                  points_text(result.effects.front(), options.stopping.level),
                  result.end == EffectEnd::all_pairs ? "" : ", valid at every look")};
  receipt.missing = missing_line(result);
  if (log) amend_for_log(receipt, subject);
  return receipt;
}

std::string effect_text(Lab& lab, const EffectResult& result) {
  std::string text;
  for (std::size_t change = 0; change < result.effects.size(); ++change)
    text += arm_text(result, change) + '\n';
  const Fork& fork = result.forks.front().front();
  if (const auto note = model_only_note(result.subjects.front()->run, fork.at, fork.treated))
    text += *note + '\n';
  if (const auto note = continuation_note(*result.subjects.front())) text += *note + '\n';
  if (const auto output = grader_warning(result)) {
    text += "Every trial failed. Check that the grader works; it printed" +
            (output->empty() ? " nothing." : ":\n" + *output) + '\n';
  }
  return text + end_text(result) + lab_text(lab) + '\n' + receipt_text(effect_receipt(lab, result));
}

}  // namespace elsewise
