#include "harness/experiment/experiment_store.h"
#include "harness/experiment/lab_report.h"
#include "harness/experiment/suites/fault_sweep.h"
#include "harness/run/run_store.h"
#include "tools/cli/lab_options.h"
#include "tools/cli/progress.h"

namespace elsewise {
namespace {

Output run_faults(const Arguments& arguments) {
  SweepOptions options{.kinds = parse_fault_kinds(arguments.has("--kinds") ? arguments.list("--kinds")
                                                                           : std::vector<std::string>{"all"}),
                       .seed = arguments.seed().value_or(0),
                       .jobs = read_jobs(arguments)};
  options.pairs = static_cast<int>(arguments.integer("--pairs", 1, 100'000).value_or(options.pairs));
  Store store(arguments.store_path(), Store::Open::existing);
  Lab lab(store, read_lab_options(arguments));
  const Subject& subject =
      lab.prepare(load_run(store, *arguments.text("RUN")), read_subject_options(arguments));
  const Progress progress;
  options.on_progress = [&](std::size_t done, std::size_t total) { progress.show(done, total, "faults"); };
  Json sweep = sweep_faults(lab, subject, options);
  save_experiment(store, "faults", subject.run.info.id, "a fault sweep", sweep);
  return {sweep, sweep_text(sweep) + lab_text(lab),
          sweep["complete"] ? 0 : static_cast<int>(Status::refused)};
}

}  // namespace

Command faults_command() {
  const std::vector<Option> own = {
      {.name = "RUN", .help = "A run that passed", .required = true},
      {"--kinds", "A,B", "Some of error, timeout, empty, truncated and stale (default: all)"},
      {"--pairs", "N", "Try each fault this many times, beside a control (default: 20)"}};
  return {"faults",
          "Make each tool call of a run go wrong, and rank what the agent cannot survive",
          {"elsewise faults good-run", "elsewise faults good-run --kinds timeout,stale --pairs 50"},
          own + experiment_options() + rerun_options() + live_options(),
          run_faults};
}

}  // namespace elsewise
