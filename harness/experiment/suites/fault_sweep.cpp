#include "harness/experiment/suites/fault_sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/experiment/lab_report.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr double level = 0.95;

/// The faults of one step, which share a control.
struct Target {
  const Step* step = nullptr;
  std::vector<Fault> faults;
};

Json fault_json(const EffectResult& result, const Target& target, std::size_t i) {
  const PairedEffect& effect = result.effects.at(i);
  Json json = {{"step", target.step->number},
               {"at", result.options.at},
               {"fault", name_of(target.faults[i].kind)},
               {"change", describe(result.forks.front()[i].treated)},
               {"harmful", effect.interval.high < 0},
               {"estimate", effect.estimate ? Json(*effect.estimate) : Json()},
               {"interval", {effect.interval.low, effect.interval.high}},
               {"survived", effect.treated.passed},
               {"control_passed", effect.control.passed},
               {"pairs", effect.pairs},
               {"broken", effect.treated.broken + effect.control.broken}};
  for (const TrialSet& set : result.sets) {
    const Trial& trial = set.treated[i];
    if (trial.broken()) json["problem"] = trial.info.problem;
    if (result_of(trial).passed == false && !json.contains("failing"))
      json["failing"] = {{"run", trial.info.id}};
  }
  return json;
}

std::vector<std::string> row_of(const Json& fault) {
  std::vector<std::string> row = {fmt::format("{} {}", fault.value("step", 0), fault.value("at", "")),
                                  fault["fault"]};
  if (fault["estimate"].is_null()) {
    row.insert(row.end(),
               {"", "", "", "not measured: " + excerpt(fault.value("problem", "no trial ran"), 80)});
    return row;
  }
  const auto points = [](const Json& share) { return fmt::format("{:+.0f}", 100 * share.get<double>()); };
  row.insert(row.end(),
             {fmt::format("{} of {}", fault.value("survived", 0), fault.value("pairs", 0)),
              points(fault["estimate"]),
              fmt::format("[{}, {}]", points(fault["interval"][0]), points(fault["interval"][1])),
              fault["harmful"] ? "harmful; see run " + fault["failing"].value("run", "").substr(0, 8) : ""});
  return row;
}

}  // namespace

Json sweep_faults(Lab& lab, const Subject& subject, const SweepOptions& options) {
  const Run& run = subject.run;
  Lab::require_outcome(subject);
  if (!run.info.outcome || !run.info.outcome->passed)
    throw refusal("the run did not pass, so there is nothing for a fault to break",
                  "'elsewise blame' finds why it failed.");
  std::vector<Target> targets;
  std::size_t total = 0;
  for (const Step& step : run.steps) {
    Target target{&step, faults_at(run, step, options.kinds)};
    total += target.faults.size();
    if (!target.faults.empty()) targets.push_back(std::move(target));
  }
  if (targets.empty()) throw refusal("the run has no tool step that these faults could befall");

  Json faults = Json::array();
  bool complete = true;
  for (auto target = targets.begin(); complete && target != targets.end(); ++target) {
    if (options.on_progress) options.on_progress(faults.size(), total);
    EffectOptions each{.at = step_selector(run, *target->step),
                       .pairs = options.pairs,
                       .seed = options.seed,
                       .jobs = options.jobs};
    each.stopping.level =
        1 - ((1 - level) * static_cast<double>(target->faults.size()) / static_cast<double>(total));
    for (const Fault& fault : target->faults) each.changes.push_back(fault.change);
    const EffectResult result = measure_effect(lab, {&subject}, each);
    for (std::size_t i = 0; i < target->faults.size(); ++i) faults.push_back(fault_json(result, *target, i));
    complete = result.end == EffectEnd::all_pairs;
  }
  const auto rank = [](const Json& fault) {
    return fault["estimate"].is_null() ? 2 : fault["estimate"].get<double>();
  };
  std::stable_sort(faults.begin(), faults.end(),
                   [&](const Json& a, const Json& b) { return rank(a) < rank(b); });
  Json sweep = {{"run", run.info.id},
                {"complete", complete},
                {"level", level},
                {"seed", options.seed},
                {"faults", faults}};
  sweep.update(lab_json(lab));
  return sweep;
}

std::string sweep_text(const Json& sweep) {
  const Json& faults = sweep["faults"];
  std::vector<std::vector<std::string>> rows = {{"Step", "Fault", "Survived", "Points", "Interval", ""}};
  for (const Json& fault : faults) rows.push_back(row_of(fault));
  const auto harmful =
      std::ranges::count(faults, Json(true), [](const Json& fault) { return fault["harmful"]; });
  return fmt::format(
      "{} of {} shown to lower the pass rate.{}\n\n{}\nThe intervals hold together, at 95%. A fault that is "
      "not "
      "marked may still do the harm that its interval allows.\n",
      harmful, counted(std::ssize(faults), "fault"), sweep["complete"] ? "" : " The sweep was cut short.",
      columns(rows));
}

}  // namespace elsewise
