#include <fmt/format.h>

#include <algorithm>

#include "harness/experiment/suites/scenario_file.h"
#include "harness/experiment/suites/suite.h"
#include "harness/experiment/suites/suite_report.h"
#include "tools/cli/lab_options.h"
#include "tools/cli/progress.h"

namespace elsewise {
namespace {

Output list_cases(const Suite& suite) {
  Output output{{{"scenarios", Json::array()}}};
  for (const std::size_t index : suite.own()) {
    const Scenario& scenario = suite.cases[index].scenario;
    output.json["scenarios"].push_back({{"name", scenario.name},
                                        {"file", scenario.file.string()},
                                        {"line", scenario.line},
                                        {"tags", scenario.tags}});
    output.text += fmt::format("{}: {}\n", scenario.place(), scenario.name);
  }
  return output;
}

/// Empties the reports at once: a bad path is found before anything is spent, and no earlier report stays.
void clear_reports(const Arguments& arguments) {
  for (const char* option : {"--junit", "--markdown"}) {
    const auto path = arguments.text(option);
    if (!path) continue;
    const fs::path ending = fs::path(*path).extension();
    if (ending == ".yaml" || ending == ".yml" || ending == ".elsewise" || ending == ".db")
      throw bad_input(fmt::format("{} would overwrite {}", option, *path),
                      "It takes the name of the report to write.");
    fs::create_directories(fs::absolute(*path).parent_path());
    write_file(*path, "");
  }
}

Output report(const Arguments& arguments, Json result) {
  if (const auto path = arguments.text("--junit")) write_file(*path, suite_junit(result));
  if (const auto path = arguments.text("--markdown")) write_file(*path, suite_markdown(result));
  for (Json& scenario : result["scenarios"]) scenario["details"] = scenario_details(scenario);
  const Status status = result["verdict"] == "pass"   ? Status::done
                        : result["verdict"] == "fail" ? Status::failed
                                                      : Status::refused;
  return {result, suite_text(result), static_cast<int>(status)};
}

Output run_test(const Arguments& arguments) {
  const std::vector<std::string> paths = arguments.texts("PATH");
  if (!arguments.has("--list")) clear_reports(arguments);
  if (paths.empty() != arguments.has("--merged"))
    throw bad_input("give either scenario files and folders, or --merged", "See 'elsewise test --help'.");
  if (paths.empty()) {
    Store store(arguments.store_path(), Store::Open::existing);
    return report(arguments, merged_suite(store));
  }

  const std::vector<Scenario> scenarios = read_scenarios({paths.begin(), paths.end()});
  const Selection selection{arguments.texts("--filter"), arguments.list("--tag"), arguments.texts("--only"),
                            Shard::parse(arguments.text("--shard").value_or("1/1"))};
  Store store(arguments.store_path(), Store::Open::or_create);
  const Suite suite = load_suite(store, scenarios, selection, arguments.has("--trust"));
  if (arguments.has("--list")) return list_cases(suite);

  const Progress progress;
  CaseOptions options{.seed = arguments.seed(),
                      .jobs = read_jobs(arguments),
                      .update_baselines = arguments.has("--update-baselines")};
  options.on_trial = [&](const TestCase& test, int trials) {
    progress.show(trials, std::nullopt, "trials of " + test.scenario.name);
  };
  return report(arguments, run_suite(store, suite, read_lab_options(arguments), options));
}

}  // namespace

Command test_command() {
  const std::vector<Option> own = {
      {.name = "PATH", .help = "A scenario file, or a folder to search for them", .repeats = true},
      {.name = "-k,--filter",
       .value = "TEXT",
       .help = "Only scenarios whose name contains this",
       .repeats = true},
      {.name = "--tag", .value = "TAG", .help = "Only scenarios with this tag", .repeats = true},
      {.name = "--only",
       .value = "[FILE::]NAME",
       .help = "Only the scenario of exactly this name",
       .repeats = true},
      {"--list", "", "Check the files and list the scenarios, without running any"},
      {"--junit", "FILE", "Write JUnit XML"},
      {"--markdown", "FILE", "Write a summary in Markdown"},
      {"--update-baselines", "", "First store today's pass rate for each 'no_worse_than'"},
      {"--shard", "I/N", "Run every Nth scenario, from the Ith"},
      {"--merged", "", "Report the shards that 'elsewise merge' put in the store, and run nothing"}};
  // A scenario says the rest for itself.
  std::vector<Option> shared = experiment_options() + rerun_options();
  std::erase_if(shared, [](const Option& option) {
    return std::ranges::count(std::vector<std::string>{"--seed", "-j,--jobs", "--executor", "--trust",
                                                       "--no-sandbox", "--no-shortcuts"},
                              option.name) == 0;
  });
  return {"test",
          "Run scenario files against today's code: pass, fail or undecided",
          {"elsewise test scenarios/ --junit report.xml",
           "elsewise test scenarios/ --shard 2/4 --store shard-2.db",
           "elsewise merge shard-*.db && elsewise test --merged"},
          own + shared + live_options(),
          run_test};
}

}  // namespace elsewise
