#include "tools/cli/save_option.h"

#include <fmt/format.h>

#include "harness/experiment/imported.h"
#include "harness/run/run_store.h"
#include "support/text.h"
#include "tools/cli/lab_options.h"

namespace elsewise {

Option save_option() {
  return {"--save", "FILE.yaml", "Save this as a scenario for 'elsewise test', with its recording"};
}

void check_save_option(const Arguments& arguments, Store& store) {
  const auto file = arguments.text("--save");
  if (!file) return;
  scenario_paths(*file);
  if (arguments.texts("RUN").size() > 1)
    throw bad_input("a scenario is about one run", "Give --save one RUN.");
  if (is_imported(store, load_run(store, *arguments.text("RUN")))) {
    throw refusal("a scenario tests an agent's code, and an imported run has none",
                  "Leave out --save, or record the agent with 'elsewise record'.");
  }
}

void save_if_asked(const Arguments& arguments, Store& store, ScenarioDraft draft, Output& output) {
  const auto file = arguments.text("--save");
  if (!file) return;
  if (output.status != 0) {
    output.text += "No scenario was saved, since nothing was found.\n";
    return;
  }
  draft.randomness = read_randomness(arguments);
  draft.subject = read_subject_options(arguments);
  draft.noisy = arguments.list("--noisy");
  const SavedScenario saved = save_scenario(store, draft, *file);
  output.json["saved"] = {{"scenario", saved.file.string()}, {"recording", saved.recording.string()}};
  output.text +=
      fmt::format("Saved with {} ({} KB). Run it with: elsewise test {}\n", saved.recording.string(),
                  fs::file_size(saved.recording) / 1000, shell_quote(saved.file.string()));
}

}  // namespace elsewise
