#include <fmt/format.h>

#include "harness/experiment/imported.h"
#include "harness/experiment/lab_report.h"
#include "harness/run/run_json.h"
#include "harness/run/run_store.h"
#include "tools/cli/lab_options.h"
#include "tools/cli/run_text.h"
#include "tools/cli/save_option.h"

namespace elsewise {
namespace {

Output run_fork(const Arguments& arguments) {
  Store store(arguments.store_path(), Store::Open::existing);
  check_save_option(arguments, store);
  Run recorded = load_run(store, *arguments.text("RUN"));
  const std::vector<Change> changes = read_changes(arguments);
  if (changes.size() > 1) throw bad_input("a fork takes one --result", "'elsewise effect' compares several.");
  Lab lab(store, read_lab_options(arguments));
  const Subject& subject = lab.prepare(std::move(recorded), read_subject_options(arguments));
  const Fork fork = fit_change(store, subject.run, *arguments.text("--at"), changes.front());
  const Trial trial =
      lab.run(subject, {fork.at, fork.treated, arguments.seed().value_or(0), read_randomness(arguments),
                        RunKind::fork, arguments.text("--name").value_or("")});
  if (trial.abandoned()) throw refusal("the fork was interrupted, or its budget ran out");
  if (!trial.info.problem.empty() && trial.broken()) {
    throw refusal(fmt::format("the fork (run {}) broke: {}", trial.info.id, trial.info.problem));
  }

  const Run run = load_run(store, trial.info.id);
  const auto note = model_only_note(subject.run, fork.at, fork.treated);
  Output output{info_json(run.info)};
  output.json.update(lab_json(lab));
  output.json["continuation"] = continuation_kind(subject);
  output.json["model_only"] = note.has_value();
  output.text = fmt::format("At step {} of {}, {}\n\n{}\nForked as {}", fork.at, run_label(subject.run.info),
                            run.info.change, steps_text(run, fork.at), run_summary(run));
  if (run.info.exit_status != 0)
    output.text += fmt::format("The agent exited with {}:\n{}\n", run.info.exit_status, trial.output);
  if (note) output.text += *note + '\n';
  if (const auto kind = continuation_note(subject)) output.text += *kind + '\n';
  output.text +=
      lab_text(lab) + "This is one sample; 'elsewise effect' measures how much the change matters.\n";
  save_if_asked(arguments, store, {subject.run.info.id, *arguments.text("--at"), changes}, output);
  return output;
}

}  // namespace

Command fork_command() {
  const std::vector<Option> own = {{.name = "RUN", .help = "A name or the start of an id", .required = true},
                                   {"--name", "NAME", "What to call the fork"},
                                   {"--seed", "S", "Fixes the fork's draws (default: 0)"},
                                   save_option()};
  return {"fork",
          "Change one step of a run, and run the rest once",
          {R"(elsewise fork refund-bug --at tool:lookup --result '{"refunded": true}')",
           "elsewise fork refund-bug --at model#2 --edit-prompt 'Be quick=>Be careful'"},
          own + change_options() + rerun_options() + live_options(),
          run_fork};
}

}  // namespace elsewise
