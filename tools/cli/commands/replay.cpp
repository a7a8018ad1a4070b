#include <fmt/format.h>

#include "harness/experiment/lab_report.h"
#include "harness/run/run_json.h"
#include "harness/run/run_store.h"
#include "support/text.h"
#include "tools/cli/lab_options.h"

namespace elsewise {
namespace {

Output run_replay(const Arguments& arguments) {
  Store store(arguments.store_path(), Store::Open::existing);
  Run recorded = load_run(store, *arguments.text("RUN"));
  Lab lab(store, read_lab_options(arguments));
  const Subject& subject = lab.prepare(std::move(recorded), read_subject_options(arguments));
  const Run& run = subject.run;
  const Rehearsal rehearsal = lab.replay(subject);
  const std::optional<Divergence> difference = rehearsal.difference(run);

  Output output{{{"run", run.info.id},
                 {"identical", !difference},
                 {"steps", step_count(run)},
                 {"outcome", outcome_json(rehearsal.outcome)}}};
  output.json.update(lab_json(lab));
  if (difference) {
    output.json["divergence"] = {{"step", difference->step > 0 ? Json(difference->step) : Json()},
                                 {"reason", difference->reason}};
    output.text = fmt::format("The replay of {} diverged: {}\n", run_label(run.info), difference->text());
    output.status = static_cast<int>(Status::failed);
  } else {
    output.text = fmt::format("The replay of {} is identical: {}.\n", run_label(run.info),
                              counted(step_count(run), "step"));
  }
  output.text += lab_text(lab);
  return output;
}

}  // namespace

Command replay_command() {
  return {"replay",
          "Run the agent again on the recorded answers, calling no model, and check that it does the same",
          {"elsewise replay refund-bug", "elsewise replay refund-bug --current"},
          std::vector<Option>{{.name = "RUN", .help = "A name or the start of an id", .required = true}} +
              rerun_options(),
          run_replay};
}

}  // namespace elsewise
