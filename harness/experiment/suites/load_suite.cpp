#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/experiment/suites/judge.h"
#include "harness/experiment/suites/locate.h"
#include "harness/experiment/suites/suite.h"
#include "support/number.h"
#include "support/text.h"

namespace elsewise {
namespace {

/// The scenario itself, or one for each of its faults at each tool step.
std::vector<Scenario> with_faults(const Scenario& scenario, const Run& run) {
  if (scenario.faults.empty()) return {scenario};
  std::vector<Scenario> all;
  const Step* only = scenario.at == "0" ? nullptr : &find_step(run, scenario.at);
  for (const Step& step : run.steps) {
    if (only != nullptr && only != &step) continue;
    for (Fault& fault : faults_at(run, step, scenario.faults, scenario.change)) {
      Scenario& faulty = all.emplace_back(scenario);
      faulty.at = step_selector(run, step);
      faulty.name = fmt::format("{} [{} {}]", scenario.name, faulty.at, name_of(fault.kind));
      faulty.change = std::move(fault.change);
    }
  }
  if (all.empty()) throw bad_input("the run has no tool step that these faults could befall");
  return all;
}

/// Does `work`, and gives any error the line of this key.
auto at_key(const Scenario& scenario, const std::string& key, auto work) {
  try {
    return work();
  } catch (const Error& error) {
    throw bad_input(scenario.place(key) + ": " + error.what(), error.remedy());
  }
}

Fork checked_fork(Store& store, const Scenario& scenario, const Run& run) {
  Fork fork = fit_change(store, run, scenario.at, scenario.change, true);
  plan_fork(store, run, fork.at, fork.treated);
  return fork;
}

void check_expectations(const TestCase& test) {
  for (const Expectation& expectation : test.scenario.expect) {
    if (std::holds_alternative<EffectBound>(expectation) && to_json(test.fork.treated).empty())
      throw bad_input("nothing is changed, so there is no effect to expect",
                      "Add 'result', or another change.");
    if (const auto* holds = std::get_if<Holds>(&expectation)) try_on_recording(holds->check, *test.run);
  }
}

void check_names(const std::vector<Scenario>& scenarios) {
  std::map<std::pair<fs::path, std::string>, int> lines;
  for (const Scenario& scenario : scenarios) {
    const auto [first, is_new] = lines.try_emplace({scenario.file, scenario.name}, scenario.line);
    if (is_new) continue;
    throw bad_input(fmt::format("{}: the scenario at line {} is also called '{}'", scenario.place(),
                                first->second, scenario.name),
                    "Give each a name of its own.");
  }
}

std::vector<TestCase> cases_of(Store& store, const std::vector<Scenario>& scenarios, bool trusted) {
  check_names(scenarios);
  std::vector<TestCase> cases;
  std::map<std::pair<fs::path, std::string>, std::shared_ptr<const Run>> runs;
  for (const Scenario& scenario : scenarios) {
    auto& run = runs[{scenario.file.parent_path(), scenario.run}];
    if (!run)
      run = at_key(scenario, "run", [&] { return std::make_shared<const Run>(locate_run(store, scenario)); });
    SubjectOptions subject =
        at_key(scenario, "workspace", [&] { return locate_code(store, scenario, *run); });
    subject.trusted = trusted;
    for (const Scenario& each : at_key(scenario, "at", [&] { return with_faults(scenario, *run); })) {
      cases.push_back(
          {each, run, subject, at_key(each, "at", [&] { return checked_fork(store, each, *run); })});
      at_key(each, "expect", [&] { check_expectations(cases.back()); });
    }
  }
  return cases;
}

bool is_selected(const Scenario& scenario, const Selection& selection) {
  const auto allows = [](const std::vector<std::string>& choices, auto fits) {
    return choices.empty() || std::ranges::any_of(choices, fits);
  };
  return allows(
             selection.filters,
             [&](const auto& part) { return lower(scenario.name).find(lower(part)) != std::string::npos; }) &&
         allows(selection.tags,
                [&](const auto& tag) { return std::ranges::count(scenario.tags, tag) > 0; }) &&
         allows(selection.names, [&](const auto& name) {
           return name == scenario.name || name == scenario.file.string() + "::" + scenario.name;
         });
}

}  // namespace

Shard Shard::parse(const std::string& text) {
  const std::vector<std::string> parts = split(text, '/');
  const auto read = [&](std::size_t i) { return number_in<int>(trim(parts[i])).value_or(0); };
  const Shard shard = parts.size() == 2 ? Shard{read(0), read(1)} : Shard{0, 0};
  if (shard.index < 1 || shard.index > shard.count)
    throw bad_input("--shard takes I/N with I from 1 to N, such as 2/4, not '" + text + "'");
  return shard;
}

std::vector<std::size_t> Suite::own() const {
  std::vector<std::size_t> indexes;
  for (std::size_t i = shard.index - 1; i < cases.size(); i += shard.count) indexes.push_back(i);
  return indexes;
}

Suite load_suite(Store& store, const std::vector<Scenario>& scenarios, const Selection& selection,
                 bool trusted) {
  Suite suite{.cases = cases_of(store, scenarios, trusted), .shard = selection.shard};
  for (const TestCase& test : suite.cases)
    suite.gates += static_cast<int>(std::ranges::count_if(test.scenario.expect, is_statistical));
  std::erase_if(suite.cases, [&](const TestCase& test) { return !is_selected(test.scenario, selection); });
  if (suite.cases.empty()) throw bad_input("no scenario fits the filters", "--list shows them all.");
  return suite;
}

}  // namespace elsewise
