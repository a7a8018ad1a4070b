#include "harness/experiment/blame/reruns.h"

#include <algorithm>

namespace elsewise::blame {

const Move* Tried::move_at(int step) const {
  const auto found = std::ranges::find(moves, step, &Move::step);
  return found == moves.end() ? nullptr : &*found;
}

Count count(const Trials& trials) {
  return {.failed = static_cast<int>(std::ranges::count_if(trials, &Tried::failed)),
          .passed = static_cast<int>(std::ranges::count_if(trials, &Tried::succeeded))};
}

// Each inquiry counts through its own million seeds, clear of the small ones that people record with.
Reruns::Reruns(Case& subject, Budget budget, std::uint64_t seed)
    : subject_(subject), budget_(budget), next_seed_((seed % 999'999'937 + 1) * 1'000'000) {
  const int steps = static_cast<int>(subject.steps().size());
  calls_after_.resize(steps + 1);
  for (int k = steps; k > 0; --k) calls_after_[k - 1] = calls_after_[k] + step(k).model_calls;
  for (int k = 1; k <= steps; ++k) {
    if (step(k).ends_batch || k == steps) forks_.push_back(k);
  }
}

Trials Reruns::run(const std::vector<Attempt>& attempts) {
  if (attempts.empty()) return {};
  check_limits(attempts);
  std::vector<Result> results = subject_.rerun(attempts);
  Trials trials;
  for (std::size_t i = 0; i < attempts.size(); ++i) {
    const Tried& tried = all_.emplace_back(Tried{attempts[i], std::move(results.at(i))});
    model_calls_ += tried.model_calls;
    broken_ += static_cast<int>(!tried.passed);
    by_setup_[tried.setup].push_back(&tried);
    trials.push_back(&tried);
  }
  return trials;
}

Trials Reruns::run(const Setup& setup, int times) {
  std::vector<Attempt> attempts(times, {.setup = setup});
  for (Attempt& attempt : attempts) attempt.seed = fresh_seed();
  return run(attempts);
}

Trials Reruns::at_least(const Setup& setup, int times) {
  run(setup, std::max(0, times - static_cast<int>(of(setup).size())));
  return of(setup);
}

const Tried* Reruns::first_pass(const Setup& setup, int times) {
  for (int i = 0; i < times; ++i) {
    const Tried* tried = run(setup, 1).front();
    if (tried->succeeded()) return tried;
  }
  return nullptr;
}

Trials Reruns::of(const Setup& setup) const {
  const auto found = by_setup_.find(setup);
  return found == by_setup_.end() ? Trials{} : found->second;
}

int Reruns::fork_before(int step) const { return *std::prev(std::ranges::lower_bound(forks_, step)); }

int Reruns::fork_after(int step) const { return *std::ranges::lower_bound(forks_, step); }

std::vector<int> Reruns::changes(const Tried& tried, int fork) const {
  std::vector<int> changed;
  for (int number = fork_before(fork) + 1; number <= fork; ++number) {
    const Move* move = tried.move_at(number);
    if (move == nullptr || move->action != step(number).move.action) changed.push_back(number);
  }
  return changed;
}

Setup Reruns::pinning(std::vector<Pin> pins) const {
  std::ranges::sort(pins);
  const int keep = fork_after(pins.front().step);
  std::erase_if(pins, [&](const Pin& pin) { return pin.step <= keep && pin.answer == as_recorded; });
  return {keep, std::move(pins)};
}

void Reruns::check_limits(const std::vector<Attempt>& attempts) const {
  constexpr int broken_to_judge = 10;
  if (broken_ >= broken_to_judge && 2 * broken_ > std::ssize(all_)) throw LimitReached(Limit::broken);
  if (std::ssize(all_) + std::ssize(attempts) > budget_.trials) throw LimitReached(Limit::trials);

  // A rerun may take longer than the recording did: allow for the worst overrun so far.
  int overrun = 0;
  for (const Tried& tried : all_)
    overrun = std::max(overrun, tried.model_calls - calls_after(tried.setup.keep));
  std::int64_t expected = model_calls_;
  for (const Attempt& attempt : attempts) expected += calls_after(attempt.setup.keep) + overrun;
  if (expected > budget_.model_calls) throw LimitReached(Limit::model_calls);
}

}  // namespace elsewise::blame
