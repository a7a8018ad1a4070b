#include "harness/experiment/blame/repairs.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace elsewise::blame {
namespace {

using Pins = std::vector<Pin>;

constexpr int screen_trials = 5;

/// Each set whole and then, in case one of its answers does harm, each answer alone.
std::vector<Pins> in_order_of_trial(std::vector<Pins> sets) {
  constexpr std::size_t most_sets = 40;
  for (const Pins& set : std::vector(sets)) {
    for (const Pin& pin : set) {
      if (std::ranges::count(sets, Pins{pin}) == 0 && sets.size() < most_sets) sets.push_back({pin});
    }
  }
  return sets;
}

/// The user's guesses, and the answers of passing runs where there is a standing failure for them to explain.
/// Those after a confirmed cause are left out: they may differ only because of it.
std::vector<Pins> worth_trying(const Inquiry& inquiry, Case& subject) {
  const Reruns& reruns = inquiry.reruns;
  int last = reruns.forks().back();
  for (const Cause& cause : inquiry.diagnosis.causes) last = std::min(last, reruns.fork_before(cause.step));
  std::vector<Pins> sets = subject.guesses();
  if (count(reruns.of({inquiry.diagnosis.causes.empty() ? 0 : last})).failure_rate() < mostly) return sets;
  for (Pins& pins : subject.candidates()) {
    std::erase_if(pins, [&](const Pin& pin) { return pin.step > last; });
    if (!pins.empty()) sets.push_back(std::move(pins));
  }
  return sets;
}

/// A trial that passes with these pins, if they seem to help. Unless the run is doomed, one pass may be luck.
const Tried* screen(Inquiry& inquiry, const Pins& pins) {
  Reruns& reruns = inquiry.reruns;
  const Setup setup = reruns.pinning(pins);
  if (inquiry.diagnosis.verdict != Verdict::doomed) {
    const double unpinned = count(reruns.at_least({setup.keep}, 2 * screen_trials)).failure_rate();
    if (unpinned == 0 || !fails_less(reruns, setup, unpinned)) return nullptr;
  }
  return reruns.first_pass(setup, screen_trials);
}

/// Drops ever smaller runs of pins while the rest still pass. Late ones go first: where an early answer and a
/// later one that follows from it would each do, the early one is the fault.
const Tried* cut_down(Inquiry& inquiry, const Tried* passing) {
  for (std::ptrdiff_t run = std::ssize(passing->setup.pins) / 2; run >= 1; run /= 2) {
    for (std::ptrdiff_t end = std::ssize(passing->setup.pins); end > 0; end -= run) {
      Pins rest = passing->setup.pins;
      rest.erase(rest.begin() + std::max<std::ptrdiff_t>(0, end - run), rest.begin() + end);
      const Tried* smaller = rest.empty() ? nullptr : screen(inquiry, rest);
      if (smaller != nullptr) passing = smaller;
    }
  }
  return passing;
}

/// The causes whose bits are set in `repaired` get their fixes, and the others their recorded answers or
/// nothing.
Pins pins_for(const std::vector<Cause>& causes, unsigned repaired, bool repeat_others) {
  Pins pins;
  for (std::size_t i = 0; i < causes.size(); ++i) {
    if ((repaired >> i & 1U) != 0) {
      pins.insert(pins.end(), causes[i].fix.begin(), causes[i].fix.end());
    } else if (repeat_others) {
      pins.push_back({causes[i].step});
    }
  }
  return pins;
}

/// The fall in failure from repairing one cause, averaged over every order of repair.
double shapley_value(const std::vector<double>& failure, std::size_t cause, int causes) {
  double value = 0;
  for (unsigned others = 0; others < failure.size(); ++others) {
    if ((others >> cause & 1U) != 0) continue;
    const int size = std::popcount(others);
    const double orders = std::tgamma(size + 1) * std::tgamma(causes - size) / std::tgamma(causes + 1);
    value += orders * (failure[others] - failure[others | 1U << cause]);
  }
  return std::max(0.0, value);
}

}  // namespace

void repair_standing_fault(Inquiry& inquiry, Case& subject) {
  constexpr double expected_rise = 0.2;
  Diagnosis& diagnosis = inquiry.diagnosis;
  const std::vector<Pins> sets = worth_trying(inquiry, subject);
  diagnosis.candidates = static_cast<int>(sets.size());
  for (const Pins& set : in_order_of_trial(sets)) {
    const Tried* passing = screen(inquiry, set);
    if (passing == nullptr) continue;
    passing = cut_down(inquiry, passing);
    for (const Pin& pin : passing->setup.pins) {
      Setup lacking = passing->setup;
      std::erase(lacking.pins, pin);
      const std::optional<Contrast> contrast = inquiry.confirm({lacking, passing->setup}, expected_rise);
      if (!contrast) continue;
      Cause& cause = inquiry.convict(pin.step, Basis::replaced, *contrast);
      cause.fix = {pin};
      cause.instead = {{pin.answer, cause.without.passed}};
      diagnosis.standing_repair = {*passing, passing->run};
    }
    if (diagnosis.standing_repair) return;
  }
}

void weigh_causes(Inquiry& inquiry) {
  constexpr int trials_each = 8;
  Reruns& reruns = inquiry.reruns;
  std::vector<Cause>& causes = inquiry.diagnosis.causes;
  if (causes.size() < 2 || std::ranges::any_of(causes, [](const Cause& cause) { return cause.fix.empty(); }))
    return;

  std::vector<double> failure(1U << causes.size());  // by the set that is repaired
  for (unsigned repaired = 0; repaired < failure.size(); ++repaired) {
    const Setup setup = reruns.pinning(pins_for(causes, repaired, true));
    failure[repaired] = count(reruns.run(setup, trials_each)).failure_rate();
  }
  if (failure.front() <= failure.back()) return;
  const auto all = static_cast<unsigned>(failure.size() - 1);
  const auto still_fails = [&](unsigned repaired) {
    return 2 * failure[repaired] > failure.front() + failure.back();
  };

  std::size_t enough = 0;
  for (std::size_t i = 0; i < causes.size(); ++i) enough += static_cast<int>(still_fails(all ^ 1U << i));
  Relation& relation = inquiry.diagnosis.relation;
  relation = enough == causes.size() ? Relation::alone : Relation::mixed;
  if (enough == 0) relation = Relation::together;
  if (relation != Relation::mixed) {
    for (std::size_t i = 0; i < causes.size(); ++i)
      causes[i].share = shapley_value(failure, i, static_cast<int>(causes.size()));
  }

  // Of equally small repairs the latest is best, since it leaves the most of the run as it was.
  const auto cost = [&](unsigned repaired) {
    return std::pair(std::popcount(repaired), -reruns.pinning(pins_for(causes, repaired, false)).keep);
  };
  unsigned smallest = all;
  for (unsigned repaired = 1; repaired < all; ++repaired) {
    if (!still_fails(repaired) && cost(repaired) < cost(smallest)) smallest = repaired;
  }
  const Tried* passing = reruns.first_pass(reruns.pinning(pins_for(causes, smallest, false)), trials_each);
  if (passing != nullptr) inquiry.diagnosis.repair = {*passing, passing->run};
}

}  // namespace elsewise::blame
