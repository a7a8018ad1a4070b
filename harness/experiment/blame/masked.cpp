#include "harness/experiment/blame/masked.h"

#include <algorithm>

namespace elsewise::blame {
namespace {

constexpr int screen_trials = 3;

bool repeats(const Reruns& reruns, const Tried& tried, int step) {
  return std::ranges::count(tried.moves, reruns.step(step).move.action, &Move::action) > 0;
}

Trials live_at(const Reruns& reruns, int step) {
  Trials trials;
  for (const Tried& tried : reruns.all()) {
    const bool pinned = std::ranges::count(tried.setup.pins, step, &Pin::step) > 0;
    if (tried.setup.keep < step && !pinned) trials.push_back(&tried);
  }
  return trials;
}

/// Another result that the same call gave in a trial that began at `keep` or later.
std::optional<Answer> other_result(const Reruns& reruns, const Trials& trials, int step, int keep) {
  const Move& recorded = reruns.step(step).move;
  for (const Tried* tried : trials) {
    const Move* move = tried->move_at(step);
    const bool after_the_cause = tried->setup.keep >= keep && tried->setup.pins.empty();
    if (after_the_cause && move != nullptr && move->call == recorded.call &&
        move->action != recorded.action) {
      return move->answer;
    }
  }
  return std::nullopt;
}

/// From the trials so far: whether the step's action is one that no passing rerun has, and is not a certainty
/// once the run is kept up to `keep`.
bool is_suspect(const Reruns& reruns, int step, int keep) {
  const Trials trials = live_at(reruns, step);
  const auto any = [&](auto holds) { return std::ranges::any_of(trials, holds); };
  if (any([&](const Tried* tried) { return tried->succeeded() && repeats(reruns, *tried, step); }))
    return false;
  if (!reruns.step(step).is_model) return other_result(reruns, trials, step, keep).has_value();
  return any([&](const Tried* tried) { return repeats(reruns, *tried, step); }) &&
         any([&](const Tried* tried) {
           return tried->setup.keep >= keep && tried->setup.pins.empty() && !repeats(reruns, *tried, step);
         });
}

/// Whether the model takes the recorded action in a trial that is free of the cause at `first`.
bool happens_unprompted(Reruns& reruns, int step, int first, const Setup& repaired) {
  constexpr int most_trials = 12;
  const auto shows = [&](const Tried* tried) {
    const bool is_free =
        tried->setup == repaired || (tried->setup.keep < first && !repeats(reruns, *tried, first));
    return is_free && repeats(reruns, *tried, step);
  };
  while (!std::ranges::any_of(live_at(reruns, step), shows)) {
    if (std::ssize(reruns.of(repaired)) >= most_trials) return false;
    reruns.run(repaired, 2);
  }
  return true;
}

Setup adding(Setup setup, Pin pin) {
  setup.pins.insert(std::ranges::upper_bound(setup.pins, pin), pin);
  return setup;
}

/// The repaired run with the step left to go right, or nothing if it did not go wrong of its own accord.
std::optional<Setup> sparing(Reruns& reruns, int step, int first, const Setup& repaired) {
  if (reruns.step(step).is_model) {
    return happens_unprompted(reruns, step, first, repaired) ? std::optional(repaired) : std::nullopt;
  }
  const int before = reruns.fork_before(step);
  const std::optional<Answer> other = other_result(reruns, reruns.run({before}, screen_trials), step, before);
  return other ? std::optional(adding(repaired, {step, *other})) : std::nullopt;
}

/// Convicts the step if it fails the repaired run, and returns what then repairs that too.
std::optional<Pin> try_suspect(Inquiry& inquiry, int step, int first, const Setup& repaired) {
  constexpr double expected_rise = 0.4;
  Reruns& reruns = inquiry.reruns;
  const Setup with = adding(repaired, {step});
  if (reruns.first_pass(with, screen_trials) != nullptr) return std::nullopt;
  const std::optional<Setup> without = sparing(reruns, step, first, repaired);
  if (!without || reruns.first_pass(*without, 2 * screen_trials) == nullptr) return std::nullopt;
  const std::optional<Contrast> contrast = inquiry.confirm({with, *without}, expected_rise);
  if (!contrast) return std::nullopt;
  Cause& cause = inquiry.convict(step, Basis::masked, *contrast);
  if (cause.instead.empty()) return std::nullopt;
  return cause.fix.emplace_back(Pin{step, cause.instead.front().answer});
}

}  // namespace

void find_masked_causes(Inquiry& inquiry) {
  constexpr std::size_t most_suspects = 6;
  Reruns& reruns = inquiry.reruns;
  const Cause last = std::ranges::max(inquiry.diagnosis.causes, {}, &Cause::step);
  if (last.fix.empty()) return;
  Setup repaired = reruns.pinning(last.fix);

  std::vector<int> suspects;
  Setup with_all = repaired;
  for (int step = repaired.keep + 1; step <= reruns.forks().back(); ++step) {
    if (!is_suspect(reruns, step, repaired.keep)) continue;
    suspects.push_back(step);
    with_all = adding(with_all, {step});
  }
  if (suspects.size() > 1 && reruns.first_pass(with_all, screen_trials) != nullptr) return;
  suspects.resize(std::min(suspects.size(), most_suspects));
  for (const int step : suspects) {
    if (!is_suspect(reruns, step, repaired.keep)) continue;  // the trials since may have cleared it
    const std::optional<Pin> fix = try_suspect(inquiry, step, last.step, repaired);
    if (fix) repaired = adding(repaired, *fix);
  }
}

}  // namespace elsewise::blame
