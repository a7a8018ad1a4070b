#include <fmt/format.h>

#include "harness/experiment/experiment_store.h"
#include "harness/run/run_store.h"
#include "support/text.h"
#include "tools/cli/blame_text.h"
#include "tools/cli/lab_options.h"
#include "tools/cli/progress.h"
#include "tools/cli/save_option.h"

namespace elsewise {
namespace {

blame::Options read_options(const Arguments& arguments, const Lab& lab) {
  blame::Options options{.budget = lab.options().allowance.calls, .seed = arguments.seed().value_or(0)};
  options.max_trials =
      static_cast<int>(arguments.integer("--max-trials", 1, 500'000).value_or(options.max_trials));
  options.min_effect = arguments.number("--min-effect", 0.001, 0.9).value_or(options.min_effect);
  options.precision = arguments.number("--precision", 0.001, 1).value_or(options.precision);
  return options;
}

std::vector<blame::Guess> read_guesses(const Arguments& arguments) {
  std::vector<blame::Guess> guesses;
  for (const std::string& typed : arguments.texts("--try")) {
    const std::size_t equals = typed.find('=');
    if (equals == std::string::npos)
      throw bad_input("--try takes STEP=TEXT, not '" + excerpt(typed, 60) + "'");
    guesses.push_back({typed.substr(0, equals), text_or_file(typed.substr(equals + 1))});
  }
  return guesses;
}

/// The agent is to survive a tool's answer, and to decide better where a model's was to blame. A standing
/// fault is tested from the start.
int step_to_keep(const blame::StoredCase& subject, const blame::Diagnosis& diagnosis) {
  if (diagnosis.causes.empty() || diagnosis.verdict == blame::Verdict::doomed) return 0;
  const int step = diagnosis.causes.front().step;
  return subject.recorded(step).kind == StepKind::tool ? step : step - 1;
}

Output run_blame(const Arguments& arguments) {
  const std::vector<blame::Guess> guesses = read_guesses(arguments);
  Store store(arguments.store_path(), Store::Open::existing);
  check_save_option(arguments, store);
  Run run = load_run(store, *arguments.text("RUN"));
  LabOptions lab_options = read_lab_options(arguments);
  lab_options.allow_changed_tools = true;
  Lab lab(store, lab_options);
  const blame::Options options = read_options(arguments, lab);

  const Progress progress;
  std::size_t trials = 0;
  blame::StoredCase subject(
      lab, lab.prepare(std::move(run), read_subject_options(arguments)), guesses, read_jobs(arguments), [&] {
        progress.show(++trials, std::nullopt, fmt::format("trials, {} model calls", lab.spent().calls));
      });
  const blame::Diagnosis diagnosis = find_blame(subject, options);

  const blame::Report report{subject, options, diagnosis, rerun_flags(arguments)};
  const bool decided = diagnosis.verdict != blame::Verdict::inconclusive;
  Output output{report.json(), blame_text(report),
                static_cast<int>(decided ? Status::done : Status::refused)};
  save_experiment(store, "blame", subject.subject().run.info.id, report.summary(), output.json);
  const std::string at = std::to_string(step_to_keep(subject, diagnosis));
  save_if_asked(arguments, store, {subject.subject().run.info.id, at}, output);
  return output;
}

}  // namespace

Command blame_command() {
  const std::vector<Option> own = {
      {.name = "RUN", .help = "A failed run's name, or the start of its id", .required = true},
      {.name = "--try",
       .value = "STEP=TEXT|@FILE",
       .help = "An answer to try at a step that reruns repeat",
       .repeats = true},
      {"--min-effect", "P", "The least rise in the chance of failure that counts (default: 0.05)"},
      {"--precision", "P", "Go on until each guilty step's interval is at most ±P, such as 0.15"},
      {"--max-trials", "N", "Stop after this many trials (default: 5000)"},
      save_option()};
  return {"blame",
          "Find the step that made a run fail",
          {"elsewise blame refund-bug",
           R"(elsewise blame refund-bug --budget 500 --try 'tool:lookup={"refunded": true}')"},
          own + experiment_options() + rerun_options() + live_options(),
          run_blame};
}

}  // namespace elsewise
