#include "harness/experiment/blame/sweep.h"

#include <algorithm>
#include <cmath>

namespace elsewise::blame {

Sweep::Sweep(Reruns& reruns, double min_effect) : reruns_(reruns), min_effect_(min_effect) {
  const std::vector<int>& forks = reruns.forks();
  for (std::size_t i = 1; i < forks.size(); ++i) rises_.push_back({.from = forks[i - 1], .to = forks[i]});
}

void Sweep::move_to(int keep, const std::vector<std::uint64_t>& seeds, Trials& trials) {
  std::vector<std::size_t> behind;
  std::vector<Attempt> attempts;
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    if (trials[i] != nullptr && std::max(trials[i]->setup.keep, trials[i]->same_until) >= keep) continue;
    behind.push_back(i);
    attempts.push_back({{keep}, seeds[i]});
  }
  const Trials fresh = reruns_.run(attempts);
  for (std::size_t i = 0; i < fresh.size(); ++i) trials[behind[i]] = fresh[i];
}

void Sweep::advance() {
  constexpr int seeds_at_once = 4;
  std::vector<std::uint64_t> seeds(seeds_at_once);
  std::ranges::generate(seeds, [&] { return reruns_.fresh_seed(); });
  Trials trials(seeds_at_once);
  for (Rise& rise : rises_) {
    if (!rise.open) continue;
    const std::int64_t calls = reruns_.model_calls();
    move_to(rise.from, seeds, trials);
    const Trials without = trials;
    move_to(rise.to, seeds, trials);
    for (int i = 0; i < seeds_at_once; ++i) {
      rise.differences.add(failure_difference(*trials[i], *without[i]));
      rise.discordant += static_cast<int>(trials[i]->passed != without[i]->passed);
    }
    rise.open = rise.differences.evidence_below(min_effect_) < 1 / total_error;
    rise.model_calls += reruns_.model_calls() - calls;
  }
}

bool Sweep::clears_every_step() const { return std::ranges::none_of(rises_, &Rise::open); }

std::int64_t Sweep::calls_to_go() const {
  const double evidence =
      1.2 * std::log(1 / total_error);  // a mixture of stakes wins a little less than the best one
  double calls = 0;
  for (const Rise& rise : rises_) {
    const double done = rise.differences.size();
    if (!rise.open || done == 0) continue;
    const double needed = evidence / min_effect_ * std::max(1.0, 2 * rise.discordant / done / min_effect_);
    calls += std::max(needed - done, done / 4) * static_cast<double>(rise.model_calls) / done;
  }
  return std::llround(calls);
}

}  // namespace elsewise::blame
