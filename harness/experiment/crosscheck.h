// One question, answered three ways: by the log as it stands, by the log adjusted, and by paired replays of
// a random sample of the logged runs. Replays set the treatment themselves, so no confounder can reach
// them, but they may not behave as the real runs did; logs are real, but may be confounded. A gap between
// the two says that one has failed, and a second comparison says which: the replays that got their run's own
// treatment should pass as often as those runs did.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/causal/logs/estimate.h"
#include "harness/experiment/effect.h"

namespace elsewise {

struct CrosscheckOptions {
  Question question;
  /// Its one change makes a run treated. Without a change for the control, only untreated runs can be
  /// replayed, and every estimate is then of the effect on those.
  EffectOptions replay;
  SubjectOptions subject;
  std::size_t sample = 100;
  double margin = 0.2;  // two estimates agree once a gap this large is ruled out
};

/// An estimate of treated minus control.
struct Contrast {
  double estimate = 0;
  Interval interval;

  [[nodiscard]] bool is_clear_of_zero() const { return !interval.contains(0); }
};

enum class Agreement { agree, hidden_confounding, unfaithful_replay, undecided };

struct Crosscheck {
  LogEstimate log;
  EffectResult replays;
  bool on_untreated = false;
  std::size_t population = 0;  // the runs that the sample was drawn from

  Contrast naive;
  Contrast adjusted;
  Contrast replayed;
  Contrast naive_gap;  // each less `replayed`
  Contrast adjusted_gap;
  Contrast infidelity;  // replays under their run's own treatment, less those runs
  Agreement agreement = Agreement::undecided;
};

/// `run_ids` names the run of each row that `table` was first made with.
Crosscheck crosscheck(Lab& lab, const Table& table, const std::vector<std::string>& run_ids,
                      const CrosscheckOptions& options,
                      const std::function<bool(const EffectResult&)>& on_set = {});

Json crosscheck_json(Lab& lab, const Crosscheck& result);
std::string crosscheck_text(Lab& lab, const Crosscheck& result);

}  // namespace elsewise
