#include "harness/experiment/blame/contrast.h"

#include <algorithm>
#include <cmath>

#include "harness/causal/replays/pair.h"

namespace elsewise::blame {

BoundedSample failure_differences() {
  constexpr double all_in = 0.6;
  return BoundedSample({-1, 1}, all_in);
}

Interval failure_difference(const Tried& with, const Tried& without) {
  return &with == &without && with.passed
             ? Interval{}
             : Pair{.treated = {without.passed}, .control = {with.passed}}.possible();
}

Contrast::Contrast(Arms arms, int rank)
    : arms_(std::move(arms)), error_(total_error / (rank * (rank + 1.0))) {}

bool Contrast::redid_the_step(const Reruns& reruns, const Tried& tried) const {
  if (arms_.with.pins != arms_.without.pins) return false;
  return arms_.by_action ? reruns.changes(tried, arms_.with.keep).empty()
                         : tried.same_until >= arms_.with.keep;
}

void Contrast::advance(Reruns& reruns) {
  // A pair at most doubles the evidence, so this many are needed whatever happens.
  const double doublings = std::max(0.0, std::log2(1 / (error_ * differences_.evidence_above(0))));
  const int least = 1 + pairs() / 8;
  const int batch =
      std::clamp(static_cast<int>(std::ceil(std::min(doublings, 3.0 + pairs()))), std::min(least, 16), 16);
  const Trials without = reruns.run(arms_.without, batch);

  // A trial that happened to redo the step is also a trial that keeps it, so it is its own partner.
  const auto kept_it = [&](const Tried* tried) { return tried->passed && redid_the_step(reruns, *tried); };
  std::vector<Attempt> attempts;
  for (const Tried* tried : without) {
    if (!kept_it(tried)) attempts.push_back({arms_.with, tried->seed});
  }
  const Trials partners = reruns.run(attempts);
  auto partner = partners.begin();
  for (const Tried* tried : without) {
    without_.push_back(tried);
    with_.push_back(kept_it(tried) ? tried : *partner++);
    differences_.add(failure_difference(*with_.back(), *tried));
  }
}

bool Contrast::confirms(double min_effect) const {
  return differences_.evidence_above(0) >= 1 / error_ && estimate() >= min_effect;
}

double Contrast::estimate() const { return count(with_).failure_rate() - count(without_).failure_rate(); }

double Contrast::pairs_to_go(double rise) const {
  double discordant = rise;
  for (std::size_t i = 0; i < with_.size(); ++i)
    discordant += static_cast<int>(with_[i]->passed != without_[i]->passed);
  const double spread = std::max(rise, discordant / (pairs() + 1));
  const double missing = std::log(1 / (error_ * std::min(1 / error_, differences_.evidence_above(0))));
  return 1 + missing * 2 * spread / (rise * rise);
}

}  // namespace elsewise::blame
