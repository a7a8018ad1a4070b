#include "harness/experiment/blame/inquiry.h"

#include <algorithm>
#include <cmath>

namespace elsewise::blame {
namespace {

/// The answers that a trial gave to the steps of a batch: those whose action it changed, or else the last.
std::vector<Pin> new_answers(const Reruns& reruns, const Tried& tried, int fork) {
  std::vector<int> steps = reruns.changes(tried, fork);
  if (steps.empty()) steps.push_back(fork);
  std::vector<Pin> pins;
  for (const int step : steps) {
    if (const Move* move = tried.move_at(step)) pins.push_back({step, move->answer});
  }
  return pins;
}

/// A few trials that passed where their partners failed, by preference those that acted otherwise at `fork`.
Trials donors_of(const Reruns& reruns, const Contrast& contrast, int fork) {
  constexpr std::size_t most_donors = 5;
  Trials donors;
  Trials reworded;
  for (int i = 0; i < contrast.pairs(); ++i) {
    const Tried* tried = contrast.without()[i];
    if (!tried->succeeded() || !contrast.with()[i]->failed()) continue;
    (reruns.changes(*tried, fork).empty() ? reworded : donors).push_back(tried);
  }
  if (donors.empty()) donors = reworded;
  donors.resize(std::min(donors.size(), most_donors));
  return donors;
}

/// Tries a passing trial's answers on the recording, singly and then together. Its seed gives them the same
/// luck.
const Tried* transplant(Reruns& reruns, const Tried& donor, int fork) {
  const std::vector<Pin> pins = new_answers(reruns, donor, fork);
  std::vector<Attempt> attempts;
  attempts.reserve(pins.size() + 1);
  for (const Pin& pin : pins) attempts.push_back({{fork, {pin}}, donor.seed});
  if (pins.size() > 1) attempts.push_back({{fork, pins}, donor.seed});
  const Trials trials = reruns.run(attempts);
  const auto passing = std::ranges::find_if(trials, &Tried::succeeded);
  return passing == trials.end() ? nullptr : *passing;
}

void take_figures(Cause& cause, const Contrast& contrast) {
  cause.estimate = contrast.estimate();
  cause.interval = contrast.interval();
  cause.level = contrast.level();
  cause.with = count(contrast.with());
  cause.without = count(contrast.without());
}

void name_steps(Cause& cause, const std::vector<Pin>& pins) {
  if (pins.empty()) return;
  cause.step = pins.front().step;
  cause.batch.clear();
  for (const Pin& pin : std::span(pins).subspan(1)) cause.batch.push_back(pin.step);
}

/// What the passing ones among `trials` did at a step in place of the recorded action, the commonest first.
std::vector<Alternative> alternatives(const Reruns& reruns, const Trials& trials, int step) {
  std::vector<std::uint64_t> actions;
  std::vector<Alternative> found;
  for (const Tried* tried : trials) {
    const Move* move = tried->move_at(step);
    if (!tried->succeeded() || move == nullptr || move->action == reruns.step(step).move.action) continue;
    const auto index = std::ranges::find(actions, move->action) - actions.begin();
    if (index == std::ssize(actions)) {
      actions.push_back(move->action);
      found.push_back({move->answer});
    }
    ++found[index].times;
  }
  std::ranges::sort(found, {},
                    [](const Alternative& other) { return std::pair(-other.times, other.answer); });
  return found;
}

}  // namespace

bool fails_less(Reruns& reruns, const Setup& setup, double rate) {
  constexpr double odds_to_go_on = 5;
  constexpr double odds_to_stop = 40;
  constexpr int most_trials = 16;
  const double same = std::min(rate, 0.9);
  const double less = same / 3;
  for (int i = 0; i < most_trials; ++i) {
    const Count seen = count(reruns.of(setup));
    const double odds = std::pow(less / same, seen.failed) * std::pow((1 - less) / (1 - same), seen.passed);
    if (odds >= odds_to_go_on || odds <= 1 / odds_to_stop) return odds > 1;
    reruns.run(setup, 1);
  }
  return false;
}

std::optional<Contrast> Inquiry::confirm(Arms arms, double expected) {
  constexpr int most_pairs = 300;
  Contrast test = contrast(std::move(arms));
  while (!test.confirms(min_effect)) {
    if (test.pairs() >= most_pairs || test.rules_out(std::max(expected, min_effect))) return std::nullopt;
    test.advance(reruns);
  }
  return test;
}

Cause& Inquiry::convict(int step, Basis basis, const Contrast& contrast) {
  Cause cause{.step = step,
              .basis = basis,
              .share = contrast.estimate(),
              .instead = alternatives(reruns, contrast.without(), step)};
  take_figures(cause, convictions.emplace_back(contrast));
  return diagnosis.causes.emplace_back(std::move(cause));
}

void Inquiry::sharpen(double precision) {
  for (std::size_t i = 0; i < convictions.size(); ++i) {
    while (convictions[i].interval().width() > 2 * precision) {
      convictions[i].advance(reruns);
      take_figures(diagnosis.causes[i], convictions[i]);
    }
  }
}

void Inquiry::convict_batch(int fork, Basis basis, const Contrast& contrast) {
  const Trials donors = donors_of(reruns, contrast, fork);
  Cause& cause = convict(fork, basis, contrast);
  const auto settle_on = [&](const std::vector<Pin>& pins) {
    name_steps(cause, pins);
    cause.instead = alternatives(reruns, contrast.without(), cause.step);
  };
  for (int step = reruns.fork_before(fork) + 1; step < fork; ++step) cause.batch.push_back(step);
  settle_on(new_answers(reruns, *donors.front(), fork));

  const bool is_first = diagnosis.causes.size() == 1;
  if (is_first) diagnosis.repair = {*donors.front(), donors.front()->run};
  for (const Tried* donor : donors) {
    const Tried* repaired = transplant(reruns, *donor, fork);
    if (repaired == nullptr) continue;
    cause.fix = repaired->setup.pins;
    settle_on(cause.fix);
    if (is_first) diagnosis.repair = {*repaired, repaired->run};
    return;
  }
}

}  // namespace elsewise::blame
