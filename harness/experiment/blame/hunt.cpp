#include "harness/experiment/blame/hunt.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace elsewise::blame {
namespace {

/// A lead is tested while it is still a fair bet, since the test's trials serve the search as well.
constexpr double worth_testing = 0.7;
/// Trials after which an empty-handed search shares its budget with the other answers.
constexpr int patience = 30;
/// With more broken trials than this, failures would hardly ever outweigh them.
constexpr int most_broken_for_doom = 3;

}  // namespace

Hunt::Hunt(Inquiry& inquiry)
    : inquiry_(inquiry),
      reruns_(inquiry.reruns),
      search_(reruns_, 0, reruns_.forks().back()),
      sweep_(reruns_, inquiry.min_effect) {}

Verdict Hunt::run() {
  // Keeping every step costs no model call, and shows whether the outcome follows from the steps at all.
  const Setup whole{reruns_.forks().back()};
  if (count(reruns_.run(whole, 4)).passed > 0) reruns_.run(whole, 16);

  while (!sweep_.clears_every_step()) {
    const std::optional<Lead> lead = search_.lead(worth_testing);
    if (!has_seen_a_pass()) {
      if (failures_to_doom() <= 0) return Verdict::doomed;
      if (broken_from_start() > most_broken_for_doom) throw LimitReached(Limit::broken);
      search_.trials() < patience / 2 ? search_.probe() : look_for_a_pass();
    } else if (!lead) {
      search_or_sweep();
    } else if (test(*lead)) {
      return Verdict::step;
    }
  }
  return count(reruns_.of({0})).failure_rate() >= 1 - inquiry_.min_effect ? Verdict::doomed : Verdict::none;
}

bool Hunt::test(const Lead& lead) {
  auto found = contrasts_.find(lead.fork);
  if (found == contrasts_.end()) {
    found = contrasts_.emplace(lead.fork, inquiry_.contrast({{lead.fork}, {reruns_.fork_before(lead.fork)}}))
                .first;
  }
  Contrast& contrast = found->second;
  contrast.advance(reruns_);
  if (contrast.confirms(inquiry_.min_effect)) {
    inquiry_.convict_batch(lead.fork, Basis::kept, contrast);
    return true;
  }
  if (contrast.rules_out(inquiry_.min_effect)) search_.rule_out(lead.fork);
  return false;
}

// Mostly from the start. But a long run may be hopeless from there and not from halfway, so the golden ratio
// spreads some trials evenly over the other forks.
void Hunt::look_for_a_pass() {
  const std::vector<int>& forks = reruns_.forks();
  std::vector<Attempt> attempts(std::min(failures_to_doom(), 2 + looks_ / 2));
  const double place = std::fmod(++looks_ * std::numbers::phi, 1);
  attempts.push_back({{forks[static_cast<std::size_t>(place * static_cast<double>(forks.size() - 1))]}});
  for (Attempt& attempt : attempts) attempt.seed = reruns_.fresh_seed();
  reruns_.run(attempts);
}

void Hunt::search_or_sweep() {
  // The sweep gets most of the trials while the curve looks flat, and a few in any long search, whose curve
  // may climb without any one step doing it.
  double share = search_.trials() > 10 * patience ? 0.25 : 0;
  if (search_.flat() > 0.5 && search_.trials() > 2 * patience) share = 0.8;
  const auto before = std::ssize(reruns_.all());
  if (search_.flat() < 1 && static_cast<double>(swept_) >= share * static_cast<double>(before))
    return search_.probe();
  sweep_.advance();
  swept_ += std::ssize(reruns_.all()) - before;

  // Where the recording itself mostly passes, and clearing every step is far out of reach, the rest is saved.
  const bool is_a_lottery =
      search_.flat() > 0.5 && count(reruns_.of({reruns_.forks().back()})).failure_rate() < 0.5;
  if (is_a_lottery && sweep_.calls_to_go() > 5 * reruns_.calls_left()) throw LimitReached(Limit::model_calls);
}

bool Hunt::has_seen_a_pass() const { return std::ranges::any_of(reruns_.all(), &Tried::succeeded); }

// An agent that passes `min_effect` of the time fails so often in a row with a chance of total_error. A trial
// that broke may have been a pass, and each takes as many failures again to outweigh.
int Hunt::failures_to_doom() const {
  const double needed = std::ceil(std::log(total_error) / std::log(1 - inquiry_.min_effect));
  return static_cast<int>(needed) * (1 + broken_from_start()) - count(reruns_.of({0})).failed;
}

int Hunt::broken_from_start() const {
  const Trials trials = reruns_.of({0});
  return static_cast<int>(trials.size()) - count(trials).total();
}

void Hunt::take_stock() {
  Diagnosis& diagnosis = inquiry_.diagnosis;
  if (!has_seen_a_pass()) {
    diagnosis.more_calls = std::llround(1.2 * failures_to_doom() * reruns_.calls_after(0));
    return;
  }
  const std::optional<Lead> likeliest = search_.lead(0);
  if (search_.flat() > 0.5 || !likeliest) {
    diagnosis.more_calls = sweep_.calls_to_go();
    return;
  }
  diagnosis.narrowed = search_.narrowed();
  const auto begun = contrasts_.find(likeliest->fork);
  const Contrast contrast = begun == contrasts_.end() ? inquiry_.contrast({}) : begun->second;
  const double searching =
      std::log2(diagnosis.narrowed->second - diagnosis.narrowed->first + 1) / likeliest->rise;
  const int calls = reruns_.calls_after(reruns_.fork_before(likeliest->fork));
  diagnosis.more_calls = std::llround(2 * calls * (searching + contrast.pairs_to_go(likeliest->rise)));
}

}  // namespace elsewise::blame
