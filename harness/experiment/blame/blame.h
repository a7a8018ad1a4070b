// Finds the step that made a run fail.
//
// Let V(k) be the chance of failure when the first k steps are kept and the rest run again. A step's blame is
// V(k) - V(k-1). An adaptive search nominates a step (search.h), pairs on fresh seeds confirm it
// (contrast.h), and then the steps that may have acted with it are examined (accomplices.h). Where nothing
// rises, the run was either doomed from the start (repairs.h) or unlucky (sweep.h).
#pragma once

#include "harness/causal/interval.h"
#include "harness/experiment/blame/reruns.h"

namespace elsewise::blame {

enum class Verdict { step, several, none, doomed, inconclusive };

/// What a cause's estimate is the rise in failure of.
enum class Basis {
  kept,          // keeping the step, against running it again
  other_action,  // the same, taking a rerun that only words it otherwise to be no change
  beside_later,  // as `kept`, with the later causes made to happen again
  masked,        // making it happen, once the earlier causes are repaired
  replaced,      // its recorded answer, against a candidate
};

/// `together`: no cause is enough alone. `alone`: each is.
enum class Relation { unknown, together, alone, mixed };

/// Something that passing reruns did in place of a cause.
struct Alternative {
  Answer answer = as_recorded;
  int times = 0;
};

struct Cause {
  int step = 0;
  std::vector<int> batch;  // other steps that could not be told apart from it
  Basis basis = Basis::kept;
  double estimate = 0;
  Interval interval;
  double level = 0;
  Count with;
  Count without;
  double share = 1;
  std::vector<Alternative> instead;  // the commonest first
  std::vector<Pin> fix;              // empty where no change of answers was seen to pass
};

/// A trial that passed.
struct Repair {
  Attempt attempt;
  std::string run;
};

struct CurvePoint {
  int keep = 0;
  Count count;
  Interval interval;  // for this point alone
};

/// A failure rate from which a standing fault is suspected.
inline constexpr double mostly = 0.5;

struct Diagnosis {
  Verdict verdict = Verdict::inconclusive;
  std::vector<Cause> causes;  // the largest first; for `doomed`, the steps whose replacement repairs it
  Relation relation = Relation::unknown;
  std::optional<Repair> repair;   // the smallest found; with no pins, a rerun from just before the cause
  std::vector<CurvePoint> curve;  // the last point, if it keeps every step, is the recording graded again

  // A standing fault of a run that is not doomed, because the agent sometimes gets round it.
  std::vector<Cause> standing;
  std::optional<Repair> standing_repair;
  int candidates = 0;  // sets of answers from outside the run that were worth trying

  Limit limit = Limit::none;  // what cut the inquiry short, even if a cause was confirmed first
  std::optional<std::pair<int, int>> narrowed;  // inconclusive: the steps that the search suspects
  std::int64_t more_calls = 0;  // inconclusive: roughly what an answer would take, or 0 if unknown

  std::int64_t model_calls = 0;
  int trials = 0;
  int broken = 0;
};

struct Options {
  std::optional<std::int64_t> budget;  // in model calls
  int max_trials = 5000;
  double min_effect = 0.05;
  double precision = 1;  // a cause is sampled further until half its interval's width is at most this
  std::uint64_t seed = 0;
};

/// The budget given, or else the cost of 15 / min_effect whole reruns. The usual inquiry takes a tenth of
/// that.
std::int64_t budget_of(const Case& subject, const Options& options);

Diagnosis find_blame(Case& subject, const Options& options);

std::string_view name_of(Verdict verdict);
std::string_view name_of(Basis basis);
std::string_view name_of(Relation relation);

}  // namespace elsewise::blame
