#include "harness/experiment/suites/suite.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/experiment/experiment_store.h"
#include "harness/experiment/todays_code.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr const char* experiment_type = "test";

Json totals(Json scenarios) {
  Json counts = {{"pass", 0}, {"fail", 0}, {"undecided", 0}};
  std::int64_t calls = 0;
  for (const Json& scenario : scenarios) {
    Json& count = counts[scenario["verdict"].get<std::string>()];
    count = count.get<int>() + 1;
    calls += scenario["model_calls"].get<std::int64_t>();
  }
  const char* verdict = counts["fail"] > 0 ? "fail" : counts["undecided"] > 0 ? "undecided" : "pass";
  return {
      {"verdict", verdict}, {"counts", counts}, {"model_calls", calls}, {"scenarios", std::move(scenarios)}};
}

void save(Store& store, const std::string& run, Json& result) {
  const std::string shard = result.contains("shard")
                                ? fmt::format("shard {} of {}: ", result["shard"].value("index", 0),
                                              result["shard"].value("count", 0))
                                : "";
  save_experiment(store, experiment_type, run,
                  fmt::format("{}{}, {}", shard, counted(std::ssize(result["scenarios"]), "scenario"),
                              result.value("verdict", "")),
                  result);
}

/// Equal on two machines exactly when they test the same code with the same scenarios and seeds.
std::string identity_of(Store& store, const Suite& suite, const CaseOptions& options) {
  Upstreams upstreams(present_variables(), {});
  Secrets secrets(present_variables());
  std::string all = fmt::format("{} {}", suite.gates, suite.shard.count);
  std::map<std::string, std::string> code;  // by where a scenario is written, which its faults share
  for (const TestCase& test : suite.cases) {
    const Scenario& scenario = test.scenario;
    std::string& digest = code[scenario.place()];
    if (digest.empty()) {
      SubjectOptions seen = test.subject;
      seen.trusted = true;  // nothing is run here
      const Subject subject = make_subject({store, upstreams, secrets}, *test.run, seen);
      digest = sha256(read_file(scenario.file)).hex() + subject.run.initial.folders.front().hex() +
               outside_code_digest(subject.setting);
    }
    all += fmt::format("\n{} {} {} {}", test.run->info.id, digest, options.seed.value_or(scenario.seed),
                       scenario.name);
  }
  return sha256(all).hex().substr(0, 32);
}

void spend(std::optional<std::int64_t>& left, const Json& used) {
  if (left) *left -= std::min(*left, used.get<std::int64_t>());
}

}  // namespace

Json run_suite(Store& store, const Suite& suite, LabOptions lab_options, CaseOptions options) {
  options.risk.gates = suite.gates;
  const std::string identity = suite.shard.count > 1 ? identity_of(store, suite, options) : "";
  Json scenarios = Json::array();
  for (const std::size_t index : suite.own()) {
    Json& result = scenarios.emplace_back(run_case(store, lab_options, suite.cases[index], options));
    result["index"] = index;
    spend(lab_options.allowance.calls, result["model_calls"]);
    spend(lab_options.allowance.tokens, result["tokens"]);
  }
  // A grader's or an agent's words are masked already; a scenario's own may not be.
  Json result = Json::parse(Secrets(present_variables()).hidden(dump(totals(std::move(scenarios)))));
  if (!identity.empty())
    result["shard"] = {{"index", suite.shard.index}, {"count", suite.shard.count}, {"suite", identity}};
  save(store, suite.cases.front().run->info.id, result);
  return result;
}

Json merged_suite(Store& store) {
  Json latest;
  std::string run;
  std::map<int, Json> shards;
  for (const Json& listed : list_experiments(store)) {
    if (listed["type"] != experiment_type) continue;
    Json result = load_experiment(store, listed["experiment"].get<std::string>());
    if (latest.is_null())
      std::tie(latest, run) = std::pair(result["shard"], listed["run"].get<std::string>());
    if (!result["shard"].is_null() && result["shard"]["suite"] == latest["suite"])
      shards.try_emplace(result["shard"]["index"], result["scenarios"]);
  }
  if (shards.empty())
    throw bad_input("the store holds no shard of a suite",
                    "Run 'elsewise test --shard I/N', and 'elsewise merge' the stores.");

  Json scenarios = Json::array();
  for (int index = 1; index <= latest["count"]; ++index) {
    if (!shards.contains(index)) {
      throw refusal(
          fmt::format("shard {}/{} of the latest suite is missing", index, latest["count"].get<int>()),
          "Merge its store. Shards belong together only if their code, scenarios, filters and seed are the "
          "same.");
    }
    scenarios.insert(scenarios.end(), shards[index].begin(), shards[index].end());
  }
  std::sort(scenarios.begin(), scenarios.end(),
            [](const Json& a, const Json& b) { return a["index"] < b["index"]; });
  Json result = totals(std::move(scenarios));
  save(store, run, result);
  return result;
}

}  // namespace elsewise
