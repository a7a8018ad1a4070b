#include "harness/experiment/effect.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/experiment/in_order.h"
#include "harness/replay/agent/interrupt.h"
#include "support/error.h"

namespace elsewise {
namespace {

Pair pair_of(const TrialSet& set, std::size_t change) {
  return {result_of(set.treated[change]), result_of(set.control), set.subject};
}

/// The level at which each of several intervals must hold for all to hold together.
double shared_level(const EffectOptions& options) {
  return 1 - ((1 - options.stopping.level) / static_cast<double>(options.changes.size()));
}

std::vector<Fork> fit_changes(Store& store, const Run& run, const EffectOptions& options) {
  std::vector<Fork> forks;
  for (const Change& change : options.changes) {
    forks.push_back(fit_change(store, run, options.at, change));
    if (to_json(forks.back().treated).empty()) {
      throw bad_input("nothing is changed, so there is no effect to measure",
                      "Pass --result, or another change.");
    }
    if (options.control) {
      forks.back().control = fit_change(store, run, options.at, *options.control).treated;
      plan_fork(store, run, forks.back().at, forks.back().control);
    }
    plan_fork(store, run, forks.back().at, forks.back().treated);  // a bad change fails now, before any call
  }
  return forks;
}

std::optional<EffectEnd> answered(const std::vector<EffectSequence>& sequences) {
  const auto at = [](Stop stop) { return [stop](const EffectSequence& s) { return s.stop() == stop; }; };
  if (std::ranges::any_of(sequences, at(Stop::not_yet))) return std::nullopt;
  return std::ranges::all_of(sequences, at(Stop::sign_known)) ? EffectEnd::sign_known : EffectEnd::precise;
}

}  // namespace

bool EffectResult::decided() const {
  const bool finished =
      end == EffectEnd::all_pairs || end == EffectEnd::sign_known || end == EffectEnd::precise;
  return finished &&
         std::ranges::all_of(effects, [](const PairedEffect& effect) { return effect.estimate.has_value(); });
}

TrialResult result_of(const Trial& trial) {
  if (trial.broken()) return {};
  return {trial.info.outcome->passed, trial.info.outcome->score};
}

std::uint64_t trial_seed(std::uint64_t seed, std::string_view arm, std::size_t index) {
  return derive(seed, arm, index) >> 11;  // below 2^53, so that any reader of JSON gets it exactly
}

TrialSet run_trial_set(Lab& lab, const Subject& subject, const std::vector<Fork>& forks,
                       Randomness randomness, std::uint64_t seed, std::size_t index) {
  const bool shares = randomness != Randomness::independent;
  const auto spec = [&](const Intervention& intervention, const std::string& arm) {
    return TrialSpec{forks.front().at, intervention, trial_seed(seed, shares ? "pair" : arm, index),
                     randomness};
  };
  TrialSet set{.control = lab.run(subject, spec(forks.front().control, "control"))};
  for (const Fork& fork : forks) {
    const std::string arm = "treated " + std::to_string(set.treated.size());
    set.treated.push_back(lab.run(subject, spec(fork.treated, arm), shares ? &set.control : nullptr));
  }
  return set;
}

void summarize(EffectResult& result) {
  // An experiment that was cut short stopped at a moment that its results may have chosen.
  const bool sequential =
      !result.options.pairs || result.sets.size() < *result.options.pairs * result.subjects.size();
  result.effects.clear();
  for (std::size_t change = 0; change < result.options.changes.size(); ++change) {
    std::vector<Pair> pairs;
    pairs.reserve(result.sets.size());
    for (const TrialSet& set : result.sets) pairs.push_back(pair_of(set, change));
    result.effects.push_back(summarize_pairs(pairs, {shared_level(result.options), sequential}));
  }
}

EffectResult measure_effect(Lab& lab, std::vector<const Subject*> subjects, EffectOptions given,
                            const std::function<bool(const EffectResult&)>& on_set) {
  EffectResult result{std::move(subjects), std::move(given)};
  const EffectOptions& options = result.options;
  const std::size_t runs = result.subjects.size();
  for (const Subject* subject : result.subjects) {
    Lab::require_outcome(*subject);
    result.forks.push_back(fit_changes(lab.store(), subject->run, options));
  }
  const auto check = [&](std::size_t i) {
    return &lab.check_fork(*result.subjects[i], result.forks[i].front().at);
  };
  in_order(runs, options.jobs, check, [](const Rehearsal*) { return true; });

  StoppingRule rule = options.stopping;
  rule.level = shared_level(options);
  std::vector<EffectSequence> sequences(options.changes.size(), EffectSequence(rule));
  const auto produce = [&](std::size_t index) {
    TrialSet set = run_trial_set(lab, *result.subjects[index % runs], result.forks[index % runs],
                                 options.randomness, options.seed, index);
    set.subject = static_cast<int>(index % runs);
    return set;
  };
  const auto stop = [&](EffectEnd end) {
    result.end = end;
    return false;
  };
  const auto consume = [&](TrialSet set) {
    if (set.control.abandoned() || std::ranges::any_of(set.treated, &Trial::abandoned)) {
      return stop(interrupted() ? EffectEnd::interrupted : EffectEnd::budget);
    }
    for (std::size_t change = 0; change < sequences.size(); ++change)
      sequences[change].add(pair_of(set, change));
    result.sets.push_back(std::move(set));
    if (on_set && !on_set(result)) return stop(EffectEnd::interrupted);
    const auto end = options.pairs || result.sets.size() % runs != 0 ? std::nullopt : answered(sequences);
    return !end || stop(*end);
  };
  result.end = options.pairs ? EffectEnd::all_pairs : EffectEnd::pair_limit;
  const std::size_t rounds =
      options.pairs.value_or(std::max<int>(1, options.max_pairs / static_cast<int>(runs)));
  in_order(rounds * runs, options.jobs, produce, consume);
  result.sets.resize(result.sets.size() - (result.sets.size() % runs));
  summarize(result);
  return result;
}

}  // namespace elsewise
