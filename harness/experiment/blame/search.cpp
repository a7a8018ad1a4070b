#include "harness/experiment/blame/search.h"

#include <algorithm>
#include <cmath>

namespace elsewise::blame {

Search::Search(Reruns& reruns, int first, int last, std::vector<Pin> pins)
    : reruns_(reruns), pins_(std::move(pins)) {
  const auto steps = static_cast<double>(reruns.forks().back());
  for (const int fork : reruns.forks()) {
    if (fork < first || fork > last) continue;
    forks_.push_back(fork);
    // Even a trial with no model call left in it takes time.
    sites_.push_back(
        {.place = fork / steps, .cost = reruns.calls_after(fork) + 1 + 0.05 * reruns.calls_after(0)});
  }
  clues_.resize(forks_.size());
}

// A culprit is a step that passing reruns do differently and failing ones do alike. The floor keeps every
// step in play, since the fault may lie in words that no action shows.
double Search::Clue::suspicion() const {
  constexpr double least = 0.02;
  if (ruled_out) return 0;
  const double differs_in_passes = (differed.passed + 0.5) / (live.passed + 0.5);
  const double differs_in_failures = differed.failed / (live.failed + 1.0);
  return least + std::pow(differs_in_passes, 4) * std::pow(1 - differs_in_failures, 2);
}

void Search::absorb(const Tried& tried) {
  if (!tried.passed || tried.setup.pins != pins_) return;
  const auto tally = [&](auto& counts) { ++(tried.failed() ? counts.failed : counts.passed); };
  std::vector<bool> repeated(reruns_.forks().back() + 1);
  for (const Move& move : tried.moves) {
    if (move.step > 0) repeated[move.step] = move.action == reruns_.step(move.step).move.action;
  }
  for (std::size_t i = 0; i < forks_.size(); ++i) {
    if (forks_[i] == tried.setup.keep) {
      tally(sites_[i]);
      ++trials_;
    }
    if (i == 0 || forks_[i] <= tried.setup.keep) continue;
    tally(clues_[i].live);
    const auto steps = repeated.begin() + 1;
    if (std::count(steps + forks_[i - 1], steps + forks_[i], false) > 0) tally(clues_[i].differed);
  }
  belief_.reset();
}

const ChangePoint& Search::belief() {
  while (absorbed_ < reruns_.all().size()) absorb(reruns_.all()[absorbed_++]);
  if (belief_) return *belief_;
  for (std::size_t i = 0; i < sites_.size(); ++i) sites_[i].suspicion = clues_[i].suspicion();
  return belief_.emplace(locate_change(sites_));
}

void Search::probe() {
  // Batches grow as each trial comes to matter less, so that a long search can use several jobs.
  constexpr int largest_batch = 16;
  const std::size_t site = most_telling(sites_, belief());
  reruns_.run({forks_[site], pins_}, std::min(largest_batch, 1 + trials_ / 12));
}

void Search::rule_out(int fork) {
  clues_.at(std::ranges::find(forks_, fork) - forks_.begin()).ruled_out = true;
  belief_.reset();
}

std::optional<Lead> Search::lead(double chance) {
  const ChangePoint& now = belief();
  const Jump& jump = now.jumps[now.likeliest()];
  if (jump.chance * (1 - now.flat) < chance) return std::nullopt;
  return Lead{forks_[now.likeliest()], jump.after - jump.before};
}

std::pair<int, int> Search::narrowed() {
  constexpr double each_tail = 0.05;
  const std::vector<Jump>& jumps = belief().jumps;
  std::size_t first = 1;
  std::size_t last = jumps.size() - 1;
  for (double tail = 0; first < last && (tail += jumps[first].chance) < each_tail;) ++first;
  for (double tail = 0; first < last && (tail += jumps[last].chance) < each_tail;) --last;
  return {forks_[first - 1] + 1, forks_[last]};
}

}  // namespace elsewise::blame
