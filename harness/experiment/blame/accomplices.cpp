#include "harness/experiment/blame/accomplices.h"

#include <algorithm>
#include <cmath>

#include "harness/experiment/blame/search.h"

namespace elsewise::blame {
namespace {

constexpr std::size_t most_causes = 4;
/// A further rise is pursued if the curve leaves at least this much room for it.
constexpr double least_room = 0.25;

/// Whether reruns from the start fail clearly less often than from `fork`. Neither rate is well known yet, so
/// both are sampled, and only for as long as the gap stays wide.
bool climbs_to(Reruns& reruns, int fork) {
  constexpr int most_rounds = 8;
  constexpr double clear = 2.5;  // standard errors
  for (int i = 0; i < most_rounds; ++i) {
    reruns.run(Setup{0}, 3);
    const Count start = count(reruns.of({0}));
    const Count end = count(reruns.of({fork}));
    const double gap = end.failure_rate() - start.failure_rate();
    if (gap < least_room / 2) return false;
    const double rate = Count{start.failed + end.failed, start.passed + end.passed}.failure_rate();
    if (gap > clear * std::sqrt(rate * (1 - rate) * (1.0 / start.total() + 1.0 / end.total()))) return true;
    reruns.run(Setup{fork}, 3);
  }
  return false;
}

std::optional<Lead> locate(Search& search) {
  constexpr int most_probes = 30;
  constexpr double sure = 0.85;
  for (int i = 0; i < most_probes && !search.lead(sure) && search.flat() < sure; ++i) search.probe();
  return search.lead(sure);
}

/// Searches a stretch, and gives its two best leads to `confirm` until one holds.
template <typename Confirm>
bool pursue(Search search, Confirm confirm) {
  for (int attempt = 0; attempt < 2; ++attempt) {
    const std::optional<Lead> lead = locate(search);
    if (!lead) return false;
    if (confirm(*lead)) return true;
    search.rule_out(lead->fork);
  }
  return false;
}

bool confirm_rise(Inquiry& inquiry, Lead lead, Basis basis, const std::vector<Pin>& pins = {}) {
  const Arms arms{
      {lead.fork, pins}, {inquiry.reruns.fork_before(lead.fork), pins}, basis == Basis::other_action};
  const std::optional<Contrast> contrast = inquiry.confirm(arms, lead.rise);
  if (contrast) inquiry.convict_batch(lead.fork, basis, *contrast);
  return contrast.has_value();
}

bool pursue_rise(Inquiry& inquiry, int first, int last) {
  return pursue(Search(inquiry.reruns, first, last),
                [&](Lead lead) { return confirm_rise(inquiry, lead, Basis::kept); });
}

/// Whether reruns all but agree on one action at this step, and it is not the recorded one.
bool was_a_fluke(Reruns& reruns, int step, const Setup& setup) {
  constexpr int looks = 8;
  const Trials trials = reruns.at_least(setup, looks);
  std::map<std::uint64_t, int> times;
  for (const Tried* tried : trials) {
    if (const Move* move = tried->move_at(step)) ++times[move->action];
  }
  times.erase(reruns.step(step).move.action);
  return std::ranges::any_of(times,
                             [&](const auto& other) { return other.second >= 0.85 * std::ssize(trials); });
}

// With the known causes made to happen again, a step that they need stands out sharply. But so does a step
// that merely makes the pinned answers fit, by drawing an id that they mention. So the pinned trials convict
// only a fluke, and any other step must show a rise without them.
bool pursue_precondition(Inquiry& inquiry, int last, const std::vector<Pin>& pins) {
  return pursue(Search(inquiry.reruns, 0, last, pins), [&](Lead lead) {
    const Setup before{inquiry.reruns.fork_before(lead.fork), pins};
    if (was_a_fluke(inquiry.reruns, lead.fork, before))
      return confirm_rise(inquiry, lead, Basis::beside_later, pins);
    const Count at_last = count(inquiry.reruns.of({last}));
    const double rate = (at_last.failed + 1.0) / (at_last.total() + 2);
    return confirm_rise(inquiry, {lead.fork, lead.rise * rate}, Basis::other_action);
  });
}

}  // namespace

void find_later_causes(Inquiry& inquiry) {
  Reruns& reruns = inquiry.reruns;
  const int end = reruns.forks().back();
  while (inquiry.diagnosis.causes.size() < most_causes) {
    const int fork = reruns.fork_after(inquiry.diagnosis.causes.back().step);
    const double room = count(reruns.of({end})).failure_rate() - count(reruns.of({fork})).failure_rate();
    if (room < least_room || !pursue_rise(inquiry, fork, end)) return;
  }
}

void find_earlier_causes(Inquiry& inquiry) {
  Reruns& reruns = inquiry.reruns;
  const std::vector<Cause>& causes = inquiry.diagnosis.causes;
  while (causes.size() < most_causes) {
    const Cause first = std::ranges::min(causes, {}, &Cause::step);
    const int last = reruns.fork_before(first.step);
    if (last == 0) return;
    std::vector<Pin> pins;
    pins.reserve(causes.size());
    for (const Cause& cause : causes) pins.push_back({cause.step});
    std::ranges::sort(pins);

    const double with_all = std::ranges::max(causes, {}, &Cause::step).with.failure_rate();
    // A pin repeats an answer but not its side effects, so it must be seen to do harm where nothing else
    // differs.
    const bool needs_more =
        fails_less(reruns, {0, pins}, with_all) && !fails_less(reruns, {last, pins}, with_all);
    if (needs_more && pursue_precondition(inquiry, last, pins)) continue;
    // A rise before the first cause can be no larger than the rate that it reaches.
    const double rate = count(reruns.of({last})).failure_rate();
    const bool could_rival = rate >= std::max(least_room, 0.5 * (first.with.failure_rate() - rate));
    if (!could_rival || !climbs_to(reruns, last) || !pursue_rise(inquiry, 0, last)) return;
  }
}

}  // namespace elsewise::blame
