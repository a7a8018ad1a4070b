#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/causal/replays/paired.h"
#include "harness/experiment/change.h"
#include "harness/experiment/lab.h"

namespace elsewise {

struct EffectOptions {
  std::string at;
  std::vector<Change> changes;    // several share one control arm
  std::optional<Change> control;  // where the control arm is to be set too, rather than left as it was
  std::optional<int> pairs;       // for each run; without it, `stopping` decides
  int max_pairs = 1000;           // in all, when `stopping` decides
  StoppingRule stopping;
  std::uint64_t seed = 0;
  Randomness randomness = Randomness::paired;
  int jobs = 1;
};

/// The trials of one seed: a control, and a treated trial for each change.
struct TrialSet {
  int subject = 0;
  Trial control;
  std::vector<Trial> treated;
};

enum class EffectEnd { all_pairs, sign_known, precise, pair_limit, budget, interrupted };

struct EffectResult {
  std::vector<const Subject*> subjects;
  EffectOptions options;
  std::vector<std::vector<Fork>> forks;  // by subject, then by change
  std::vector<TrialSet> sets;
  std::vector<PairedEffect> effects;  // by change; their intervals hold together
  EffectEnd end = EffectEnd::all_pairs;

  /// False if it ended before it had the answer that was asked for.
  [[nodiscard]] bool decided() const;
};

TrialResult result_of(const Trial& trial);

/// The seed of an experiment's `index`th trial in one arm, or in both for the arm "pair".
std::uint64_t trial_seed(std::uint64_t seed, std::string_view arm, std::size_t index);

/// Runs the `index`th set of trials for one subject. It depends on nothing but its arguments.
TrialSet run_trial_set(Lab& lab, const Subject& subject, const std::vector<Fork>& forks,
                       Randomness randomness, std::uint64_t seed, std::size_t index);

/// Works out `effects` from the sets so far.
void summarize(EffectResult& result);

/// Reruns each subject from the step, changed and unchanged. `on_set` is told of each set, in seed order,
/// and stops the experiment by returning false.
EffectResult measure_effect(Lab& lab, std::vector<const Subject*> subjects, EffectOptions options,
                            const std::function<bool(const EffectResult&)>& on_set = {});

}  // namespace elsewise
