#include "harness/experiment/blame/stored_case.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "harness/experiment/blame/reruns.h"
#include "harness/experiment/change.h"
#include "harness/experiment/imported.h"
#include "harness/experiment/in_order.h"
#include "harness/replay/agent/interrupt.h"
#include "harness/run/run_store.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise::blame {
namespace {

/// Calls `visit(step, selector)` for each numbered step.
void each_addressed(const Run& run, const auto& visit) {
  std::map<std::string, int> seen;
  for (const Step& step : run.steps) {
    if (step.number == 0) continue;
    Selector selector{step.kind, step.kind == StepKind::tool ? step.name : ""};
    selector.occurrence = ++seen[selector.text()];
    visit(step, selector.text());
  }
}

/// Whether a fork at this step keeps it, those before it and no others.
bool forks_cleanly(Store& store, const Run& run, int number) {
  const std::int64_t tick = plan_fork(store, run, number, {}).fork_tick;
  return std::ranges::none_of(run.steps,
                              [&](const Step& step) { return step.number > number && step.ended <= tick; });
}

/// Blame sets forks from different steps side by side, so each must be able to run to the log's real end.
void require_whole_reruns(const Subject& subject) {
  if (continuation_kind(subject) == "next_reply") {
    throw refusal("blame reruns to the end, and an imported run has no tools to get there",
                  "Supply them with --mcp COMMAND, and judge the whole run with --grade.");
  }
  const std::vector<Step>& steps = subject.run.steps;
  const auto prompted = std::ranges::find_if(steps, [&](const Step& step) {
    return step.number > 1 && (!step.input.empty() || step.conversation != steps.front().conversation);
  });
  if (prompted == steps.end()) return;
  throw refusal("a user or another agent speaks before step " + std::to_string(prompted->number) +
                    " of the log, and no rerun has them, so an early fork would fail for that alone",
                "Measure one change with 'elsewise effect', or record the agent.");
}

}  // namespace

StoredCase::StoredCase(Lab& lab, const Subject& subject, const std::vector<Guess>& guesses, int jobs,
                       std::function<void()> on_trial)
    : lab_(lab), subject_(subject), jobs_(jobs), on_trial_(std::move(on_trial)) {
  if (subject.setting.log) require_whole_reruns(subject);
  Lab::require_outcome(subject);
  const Run& run = subject.run;
  if (run.info.outcome && run.info.outcome->passed) {
    throw refusal("the run passed, so there is no failure to explain",
                  "If it should have failed, pass a stricter --grade.");
  }
  if (step_count(run) == 0) throw refusal("the run has no steps to blame");
  each_addressed(run, [&](const Step& step, const std::string& address) {
    const bool is_model = step.kind == StepKind::model;
    numbered_.push_back(&step);
    addresses_[address] = step.number;
    steps_.push_back({.move = {step.number, hasher_.call(step), hasher_.action(step)},
                      .is_model = is_model,
                      .model_calls = is_model ? 1 : 0,
                      .ends_batch = forks_cleanly(lab.store(), run, step.number)});
  });
  add_guesses(guesses);
}

Answer StoredCase::remember(std::variant<Origin, std::string> source) {
  answers_.push_back(std::move(source));
  return static_cast<Answer>(answers_.size() - 1);
}

void StoredCase::add_guesses(const std::vector<Guess>& guesses) {
  std::map<int, Answer> together;
  for (const Guess& guess : guesses) {
    const Step& first = find_step(subject_.run, guess.step);
    const bool every_call = trim(guess.step) == "tool:" + first.name;
    const Answer answer = remember(guess.text);
    std::vector<Pin>& pins = guessed_.emplace_back();
    for (const Step* step : numbered_) {
      if (step != &first && !(every_call && step->kind == first.kind && step->name == first.name)) continue;
      pins.push_back({step->number, answer});
      together.emplace(step->number, answer);
    }
  }
  std::vector<Pin> all;
  all.reserve(together.size());
  for (const auto& [step, answer] : together) all.push_back({step, answer});
  if (!all.empty() && std::ranges::count(guessed_, all) == 0) guessed_.push_back(all);
}

// The n-th time that a call is made is matched with its n-th time in the passing run, or else its last.
std::vector<Pin> StoredCase::results_in(const Run& passing) {
  std::map<std::uint64_t, std::vector<const Step*>> theirs;
  for (const Step& step : passing.steps) {
    if (step.kind == StepKind::tool && step.has_result) theirs[hasher_.call(step)].push_back(&step);
  }
  std::vector<Pin> pins;
  std::map<std::uint64_t, std::size_t> times;
  for (const RecordedStep& own : steps_) {
    const auto same_call = theirs.find(own.move.call);
    if (own.is_model || same_call == theirs.end()) continue;
    const Step& other = *same_call->second[std::min(times[own.move.call]++, same_call->second.size() - 1)];
    if (hasher_.action(other) != own.move.action)
      pins.push_back({own.move.step, remember(Origin{passing.info.id, other.number})});
  }
  return pins;
}

std::vector<std::vector<Pin>> StoredCase::candidates() {
  constexpr std::size_t most_runs = 200;
  constexpr std::size_t most_sets = 8;
  std::vector<RunInfo> runs = list_runs(lab_.store(), {RunKind::recording, RunKind::fork, RunKind::imported});
  std::erase_if(runs, [](const RunInfo& info) { return !info.outcome || !info.outcome->passed; });
  runs.resize(std::min(runs.size(), most_runs));

  std::vector<std::vector<Pin>> sets;
  std::set<std::vector<std::pair<int, std::uint64_t>>> seen{{}};
  // Oldest first, so that a run stored since the last inquiry leaves the order of its trials alone.
  for (const RunInfo& info : std::views::reverse(runs)) {
    std::vector<Pin> pins = results_in(load_run(lab_.store(), info.id));
    std::vector<std::pair<int, std::uint64_t>> actions;
    actions.reserve(pins.size());
    for (const Pin& pin : pins) actions.emplace_back(pin.step, hasher_.action(pinned(pin)));
    if (seen.insert(actions).second) sets.push_back(std::move(pins));
    if (sets.size() == most_sets) break;
  }
  return sets;
}

std::optional<Origin> StoredCase::origin(Answer answer) const {
  const auto* seen = std::get_if<Origin>(&answers_.at(answer));
  return seen != nullptr ? std::optional(*seen) : std::nullopt;
}

Step StoredCase::pinned(const Pin& pin) const {
  Step step = recorded(pin.step);
  if (pin.answer == as_recorded) return step;
  if (const auto seen = origin(pin.answer))
    return find_step(load_run(lab_.store(), seen->run), std::to_string(seen->step));
  const auto& guess = std::get<std::string>(answers_.at(pin.answer));
  step.is_error = false;
  step.reply = {.role = Role::assistant};
  (step.kind == StepKind::model ? step.reply.text : step.result) = guess;
  return step;
}

Edit StoredCase::edit_for(const Pin& pin) const {
  const bool is_guess = pin.answer != as_recorded && !origin(pin.answer);
  Edit edit =
      is_guess ? Edit{.value = std::get<std::string>(answers_.at(pin.answer))} : answering_like(pinned(pin));
  edit.target = selector_of(subject_.run, recorded(pin.step));
  return edit;
}

// A pin on a kept step moves the fork to that step, which keeps the rest of its batch too.
TrialSpec StoredCase::spec_for(const Attempt& attempt) const {
  const std::vector<Pin>& pins = attempt.setup.pins;
  TrialSpec spec{.at = pins.empty() ? attempt.setup.keep : std::min(attempt.setup.keep, pins.front().step),
                 .seed = attempt.seed};
  const std::int64_t tick = plan_fork(lab_.store(), subject_.run, spec.at, {}).fork_tick;
  for (const Pin& pin : pins) {
    const Step& step = recorded(pin.step);
    // A call of another thread that ended during the batch is kept as it was; nothing can change it from
    // here.
    const bool can_change = step.ended > tick || pin.step == spec.at || are_siblings(step, recorded(spec.at));
    if (can_change) spec.intervention.edits.push_back(edit_for(pin));
  }
  // A whole log leaves the model nothing to answer, so its last step is given again.
  if (subject_.setting.log && pins.empty() && spec.at == std::ssize(numbered_))
    spec.intervention.edits.push_back(edit_for({spec.at}));
  return spec;
}

Result StoredCase::read(const Run& trial, int keep) {
  const RunInfo& info = trial.info;
  Result result{.model_calls = info.live_calls,
                .same_until = same_until(lab_.store(), subject_.run, trial),
                .run = info.id};
  if (info.outcome) result.passed = info.outcome->passed;
  if (result.passed == false && complaint_.empty()) complaint_ = info.outcome->detail;
  if (!info.outcome && problem_.empty()) problem_ = info.problem;
  each_addressed(trial, [&](const Step& step, const std::string& address) {
    if (step.number <= keep) return;
    const auto own = addresses_.find(address);
    result.moves.push_back({own == addresses_.end() ? 0 : own->second, hasher_.call(step),
                            hasher_.action(step), remember(Origin{info.id, step.number})});
  });
  return result;
}

std::vector<Result> StoredCase::rerun(std::span<const Attempt> attempts) {
  std::vector<TrialSpec> specs;
  for (const Attempt& attempt : attempts) specs.push_back(spec_for(attempt));
  std::vector<Result> results;
  const auto run = [&](std::size_t i) {
    const Trial trial = lab_.run(subject_, specs[i]);
    if (trial.abandoned()) throw LimitReached(interrupted() ? Limit::interrupted : Limit::model_calls);
    return load_run(lab_.store(), trial.info.id);
  };
  in_order(specs.size(), std::min(jobs_, static_cast<int>(specs.size())), run, [&](const Run& trial) {
    results.push_back(read(trial, attempts[results.size()].setup.keep));
    if (on_trial_) on_trial_();
    return true;
  });
  return results;
}

}  // namespace elsewise::blame
