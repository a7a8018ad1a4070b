#include "harness/experiment/suites/judge.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "harness/run/run_store.h"
#include "support/text.h"

namespace elsewise {
namespace {

template <class Kind>
bool is(const Expectation& expectation) {
  return std::holds_alternative<Kind>(expectation);
}

const char* words_for(Side side) { return side == Side::at_least ? "at least" : "at most"; }

std::optional<Gate> gate_for(const Expectation& expectation, SuiteRisk risk,
                             const std::optional<Baseline>& baseline) {
  if (!is_statistical(expectation)) return std::nullopt;
  if (const auto* rate = std::get_if<PassRate>(&expectation))
    return Gate::pass_rate(rate->side, rate->bound, risk);
  if (const auto* effect = std::get_if<EffectBound>(&expectation))
    return Gate::effect(effect->side, effect->bound, risk);
  if (const auto* holds = std::get_if<Holds>(&expectation))
    return Gate::pass_rate(Side::at_least, *holds->at_least, risk);
  return Gate::no_worse_than(baseline.value(), risk);
}

std::string why_it_failed(const Trial& trial) {
  const std::string_view printed = trim(trial.output);
  if (trial.info.exit_status == 0 || printed.empty()) return trial.info.outcome->detail;
  return fmt::format("the agent exited with {}: {}", trial.info.exit_status,
                     printed.substr(printed.rfind('\n') + 1));
}

}  // namespace

bool is_statistical(const Expectation& expectation) {
  const auto* holds = std::get_if<Holds>(&expectation);
  return holds != nullptr ? holds->at_least.has_value() : !is<IdenticalReplay>(expectation);
}

Judge::Judge(Expectation expectation, SuiteRisk risk, int max_trials, std::optional<Baseline> baseline)
    : expectation_(std::move(expectation)),
      max_trials_(max_trials),
      baseline_(baseline),
      gate_(gate_for(expectation_, risk, baseline)) {}

void Judge::add(Store& store, const Trial& trial, const Trial* control) {
  // A check that must always hold keeps looking for as long as there are trials.
  if (is<IdenticalReplay>(expectation_) || (gate_ && verdict() != GateVerdict::undecided)) return;
  TrialResult result = result_of(trial);
  std::string why = result.passed == false ? why_it_failed(trial) : "";
  if (const auto* holds = std::get_if<Holds>(&expectation_);
      holds != nullptr && (trial.finished() || stays_violated(holds->check))) {
    const auto problem = violation(store, holds->check, load_run(store, trial.info.id));
    if (problem || trial.finished()) result.passed = !problem;
    why = problem.value_or("");
  }
  if (is<EffectBound>(expectation_)) {
    gate_->add(Pair{result, result_of(*control)});
    if (control->broken()) result.passed.reset();
    control_passed_ += result.passed && control->info.outcome->passed ? 1 : 0;
  } else if (gate_) {
    gate_->add(result);
  }
  ++(!result.passed ? broken_ : *result.passed ? passed_ : failed_);
  if (result.passed == false && failing_run_.empty())
    std::tie(failing_run_, why_) = std::tie(trial.info.id, why);
}

void Judge::add_replay(const std::optional<Divergence>& difference) {
  ++(difference ? failed_ : passed_);
  if (difference) why_ = difference->text();
}

GateVerdict Judge::verdict() const {
  if (gate_) return gate_->verdict();
  if (failed_ > 0) return GateVerdict::fail;
  const int needed = is<IdenticalReplay>(expectation_) ? 1 : std::min(trials_for_always, max_trials_);
  // A trial that broke may have been the one to break the check, and takes as many again to outweigh.
  return passed_ >= needed * (1 + broken_) ? GateVerdict::pass : GateVerdict::undecided;
}

std::string Judge::wanted() const {
  if (const auto* rate = std::get_if<PassRate>(&expectation_))
    return fmt::format("a pass rate of {} {}", words_for(rate->side), rate->bound);
  if (const auto* effect = std::get_if<EffectBound>(&expectation_))
    return fmt::format("an effect of {} {:+}", words_for(effect->side), effect->bound);
  if (const auto* holds = std::get_if<Holds>(&expectation_))
    return describe(holds->check) +
           (holds->at_least ? fmt::format(", in at least {} of trials", *holds->at_least) : "");
  if (baseline_)
    return fmt::format("no worse than the baseline's {} of {}", baseline_->passed, baseline_->trials);
  return "an identical replay";
}

std::string Judge::found() const {
  if (is<IdenticalReplay>(expectation_))
    return passed_ > 0 ? "it is identical" : failed_ > 0 ? "it differs" : "not tried";
  if (counted_trials() + broken_ == 0) return "not tried";
  std::string text =
      fmt::format("{} in {} of {}", is<Holds>(expectation_) ? "held" : "passed", passed_, counted_trials());
  if (is<EffectBound>(expectation_)) text += fmt::format(", against {} without the change", control_passed_);
  if (broken_ > 0) text += fmt::format(", with {} more broken", broken_);
  if (gate_)
    text += fmt::format(", 95% interval [{:.2f}, {:.2f}]", gate_->interval().low, gate_->interval().high);
  return text;
}

/// Why a whole budget left it undecided.
std::string Judge::advice() const {
  if (verdict() != GateVerdict::undecided || !gate_ || gate_->used() < max_trials_) return "";
  const std::optional<int> fewest = gate_->fewest_to_pass();
  if (!fewest) return "No number of trials can show this bound, only refute it. Ask for less, such as 0.95.";
  if (*fewest > max_trials_)
    return fmt::format("Even a flawless agent needs {} trials to pass this. Raise the budget.", *fewest);
  return "The agent is too near the bound for this budget to tell.";
}

Json Judge::json() const {
  Json json = {{"expect", wanted()}, {"verdict", name_of(verdict())},
               {"found", found()},   {"passed", passed_},
               {"failed", failed_},  {"broken", broken_}};
  if (gate_ && counted_trials() > 0) {
    json["estimate"] = 1.0 * (passed_ - control_passed_) / counted_trials();
    json["interval"] = {gate_->interval().low, gate_->interval().high};
  }
  if (failed_ > 0)
    json["failing"] = {{"run", failing_run_.empty() ? Json() : Json(failing_run_)}, {"why", why_}};
  if (const std::string text = advice(); !text.empty()) json["advice"] = text;
  return json;
}

}  // namespace elsewise
