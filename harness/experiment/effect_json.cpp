#include <array>
#include <nlohmann/json.hpp>

#include "harness/experiment/effect_report.h"
#include "harness/experiment/imported.h"
#include "harness/experiment/lab_report.h"

namespace elsewise {
namespace {

Json json_of(const Interval& interval) { return {interval.low, interval.high}; }
Json json_of(double number) { return number; }
Json json_of(const Causation& causation) {
  return {{"estimate", causation.estimate}, {"bounds", json_of(causation.bounds)}};
}
Json json_of(const ScoreEffect& score);

template <class Value>
Json json_of(const std::optional<Value>& value) {
  return value ? json_of(*value) : Json();
}

Json json_of(const ScoreEffect& score) {
  return {{"treated", score.treated},      {"control", score.control},
          {"estimate", score.estimate},    {"interval", json_of(score.interval)},
          {"range", json_of(score.range)}, {"pairs", score.pairs}};
}

Json json_of(const Arm& arm) {
  return {{"rate", json_of(arm.rate)},
          {"interval", json_of(arm.interval)},
          {"passed", arm.passed},
          {"failed", arm.failed},
          {"broken", arm.broken}};
}

Json json_of(const Trial& trial) {
  return {{"run", trial.info.id}, {"passed", trial.broken() ? Json() : Json(trial.info.outcome->passed)}};
}

Json arm_json(const EffectResult& result, std::size_t change) {
  constexpr std::array verdicts = {"coupled", "not coupled", "unknown"};
  const PairedEffect& effect = result.effects[change];
  const PairTable& table = effect.table;
  Json json = {{"change", describe(result.forks.front()[change].treated)},
               {"estimate", json_of(effect.estimate)},
               {"interval", json_of(effect.interval)},
               {"pairs", effect.pairs},
               {"table",
                {{"always", table.always},
                 {"helped", table.helped},
                 {"harmed", table.harmed},
                 {"never", table.never}}},
               {"broken", effect.treated.broken + effect.control.broken},
               {"treated", json_of(effect.treated)},
               {"control", json_of(effect.control)},
               {"necessity", json_of(effect.necessity)},
               {"sufficiency", json_of(effect.sufficiency)},
               {"coupling",
                {{"verdict", verdicts.at(static_cast<std::size_t>(effect.coupling.verdict))},
                 {"agreement", effect.coupling.agreement},
                 {"chance_agreement", effect.coupling.chance_agreement}}},
               {"score", json_of(effect.score)}};
  if (result.subjects.size() > 1) json["interval_these_runs"] = json_of(effect.interval_these_runs);
  return json;
}

}  // namespace

Json effect_json(Lab& lab, const EffectResult& result) {
  constexpr std::array ends = {"all_pairs", "sign_known", "precise", "pair_limit", "budget", "interrupted"};
  const EffectOptions& options = result.options;
  Json json = arm_json(result, 0);
  json.update({{"at", options.at},
               {"level", options.stopping.level},
               {"seed", options.seed},
               {"randomness", name_of(options.randomness)},
               {"stopped", ends.at(static_cast<std::size_t>(result.end))},
               {"decided", result.decided()}});
  json.update(lab_json(lab));
  json["continuation"] = continuation_kind(*result.subjects.front());
  const Fork& first = result.forks.front().front();
  json["model_only"] = model_only_note(result.subjects.front()->run, first.at, first.treated).has_value();
  for (std::size_t i = 0; i < result.subjects.size(); ++i) {
    json["runs"].push_back({{"run", result.subjects[i]->run.info.id}, {"step", result.forks[i].front().at}});
  }
  for (std::size_t change = 0; change < result.effects.size(); ++change)
    json["arms"].push_back(arm_json(result, change));
  json["receipt"] = receipt_json(effect_receipt(lab, result));
  Json& trials = json["trials"] = Json::array();
  for (const TrialSet& set : result.sets) {
    Json treated = Json::array();
    for (const Trial& trial : set.treated) treated.push_back(json_of(trial));
    trials.push_back({{"control", json_of(set.control)}, {"treated", std::move(treated)}});
  }
  if (const auto output = grader_warning(result)) json["grader_output"] = *output;
  return json;
}

}  // namespace elsewise
