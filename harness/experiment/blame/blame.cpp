#include "harness/experiment/blame/blame.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "harness/experiment/blame/accomplices.h"
#include "harness/experiment/blame/hunt.h"
#include "harness/experiment/blame/masked.h"
#include "harness/experiment/blame/repairs.h"

namespace elsewise::blame {
namespace {

void inquire(Inquiry& inquiry, Hunt& hunt, Case& subject) {
  inquiry.diagnosis.verdict = hunt.run();
  if (inquiry.diagnosis.verdict == Verdict::step) {
    find_later_causes(inquiry);
    find_earlier_causes(inquiry);
    find_masked_causes(inquiry);
    weigh_causes(inquiry);
  }
  repair_standing_fault(inquiry, subject);
}

void rank(std::vector<Cause>& causes) {
  std::ranges::sort(causes, {}, [](const Cause& cause) { return std::pair(-cause.estimate, cause.step); });
  double total = 0;
  for (const Cause& cause : causes) total += cause.share;
  for (Cause& cause : causes) cause.share /= total;
}

std::vector<CurvePoint> curve_of(const Reruns& reruns) {
  std::vector<CurvePoint> curve;
  for (const int keep : reruns.forks()) {
    const Count seen = count(reruns.of({keep}));
    if (seen.total() == 0) continue;
    BoundedSample failures({0, 1});
    failures.add(1, seen.failed);
    failures.add(0, seen.passed);
    curve.push_back({keep, seen, failures.sequential_interval(1 - total_error)});
  }
  return curve;
}

Diagnosis conclude(const Inquiry& inquiry) {
  Diagnosis diagnosis = inquiry.diagnosis;
  std::vector<Cause>& causes = diagnosis.causes;
  if (diagnosis.verdict == Verdict::doomed) {
    diagnosis.repair = std::exchange(diagnosis.standing_repair, std::nullopt);
    if (causes.size() > 1) diagnosis.relation = Relation::alone;
  } else {
    const auto standing = std::ranges::find(causes, Basis::replaced, &Cause::basis);
    diagnosis.standing.assign(standing, causes.end());
    causes.erase(standing, causes.end());
    if (!causes.empty()) diagnosis.verdict = causes.size() == 1 ? Verdict::step : Verdict::several;
  }
  rank(causes);
  rank(diagnosis.standing);

  diagnosis.curve = curve_of(inquiry.reruns);
  diagnosis.model_calls = inquiry.reruns.model_calls();
  diagnosis.trials = static_cast<int>(inquiry.reruns.all().size());
  diagnosis.broken = inquiry.reruns.broken();
  return diagnosis;
}

}  // namespace

std::int64_t budget_of(const Case& subject, const Options& options) {
  constexpr double rare_events = 15;
  constexpr int shortest_run = 5;  // reruns of a very short run are often longer than it was
  std::int64_t calls = 0;
  for (const RecordedStep& step : subject.steps()) calls += step.model_calls;
  return options.budget.value_or(std::llround(rare_events / options.min_effect) *
                                 std::max<std::int64_t>(calls, shortest_run));
}

Diagnosis find_blame(Case& subject, const Options& options) {
  const Budget budget{budget_of(subject, options), options.max_trials};
  Inquiry inquiry{Reruns(subject, budget, options.seed), options.min_effect};
  Hunt hunt(inquiry);
  try {
    inquire(inquiry, hunt, subject);
    inquiry.sharpen(options.precision);
  } catch (const LimitReached& reached) {
    inquiry.diagnosis.limit = reached.limit;
    if (inquiry.diagnosis.verdict == Verdict::inconclusive && inquiry.diagnosis.causes.empty())
      hunt.take_stock();
  }
  return conclude(inquiry);
}

std::string_view name_of(Verdict verdict) {
  return std::array{"step", "several", "none", "doomed", "inconclusive"}.at(
      static_cast<std::size_t>(verdict));
}

std::string_view name_of(Basis basis) {
  return std::array{"kept", "other_action", "beside_later", "masked", "replaced"}.at(
      static_cast<std::size_t>(basis));
}

std::string_view name_of(Relation relation) {
  return std::array{"unknown", "together", "alone", "mixed"}.at(static_cast<std::size_t>(relation));
}

}  // namespace elsewise::blame
