#include <fmt/format.h>

#include <algorithm>

#include "harness/experiment/effect_report.h"
#include "harness/experiment/experiment_store.h"
#include "harness/run/run_store.h"
#include "tools/cli/lab_options.h"
#include "tools/cli/progress.h"
#include "tools/cli/save_option.h"

namespace elsewise {
namespace {

constexpr int most_pairs = 1'000'000;

EffectOptions read_options(const Arguments& arguments) {
  EffectOptions options{.at = *arguments.text("--at"),
                        .changes = read_changes(arguments),
                        .pairs = arguments.integer("--pairs", 1, most_pairs),
                        .seed = arguments.seed().value_or(0),
                        .randomness = read_randomness(arguments),
                        .jobs = read_jobs(arguments)};
  options.max_pairs =
      static_cast<int>(arguments.integer("--max-pairs", 1, most_pairs).value_or(options.max_pairs));
  options.stopping.level = arguments.number("--level", 0.5, 0.9999).value_or(options.stopping.level);
  if (const auto precision = arguments.number("--precision", 0.001, 1)) {
    if (options.pairs) throw bad_input("--pairs and --precision each say when to stop; give one");
    options.stopping.precision = *precision;
    options.stopping.on_sign = false;
  }
  return options;
}

EffectResult measure_with_progress(Lab& lab, const std::vector<const Subject*>& subjects,
                                   const EffectOptions& options) {
  const Progress progress;
  const auto total = options.pairs ? std::optional(*options.pairs * subjects.size()) : std::nullopt;
  progress.show(0, total, "checking that the fork can be reproduced");
  return measure_effect(lab, subjects, options, [&](const EffectResult& so_far) {
    progress.show(so_far.sets.size(), total, fmt::format("pairs, {} model calls", lab.spent().calls));
    return true;
  });
}

Output run_effect(const Arguments& arguments) {
  const EffectOptions options = read_options(arguments);
  Store store(arguments.store_path(), Store::Open::existing);
  check_save_option(arguments, store);
  Lab lab(store, read_lab_options(arguments));
  std::vector<const Subject*> subjects;
  for (const std::string& name : arguments.texts("RUN")) {
    Run run = load_run(store, name);
    if (std::ranges::any_of(subjects,
                            [&](const Subject* other) { return other->run.info.id == run.info.id; })) {
      throw bad_input("run " + name + " is given twice");
    }
    subjects.push_back(&lab.prepare(std::move(run), read_subject_options(arguments)));
  }
  const EffectResult result = measure_with_progress(lab, subjects, options);
  Output output{effect_json(lab, result), effect_text(lab, result),
                result.decided() ? 0 : static_cast<int>(Status::refused)};
  save_experiment(store, "effect", subjects.front()->run.info.id,
                  describe(result.forks.front().front().treated), output.json);
  ScenarioDraft draft{subjects.front()->run.info.id, options.at, options.changes};
  for (const PairedEffect& effect : result.effects) draft.effects.push_back(effect.interval);
  save_if_asked(arguments, store, std::move(draft), output);
  return output;
}

}  // namespace

Command effect_command() {
  const std::vector<Option> own = {
      {.name = "RUN", .help = "One run, or several of the same kind", .required = true, .repeats = true},
      {"--pairs", "N",
       "Run this many pairs of each run (default: until the sign is known, or to ±10 points)"},
      {"--precision", "P", "Run until the interval is at most ±P, such as 0.05"},
      {"--max-pairs", "N", "Give up undecided after this many pairs (default: 1000)"},
      {"--level", "L", "The intervals' confidence (default: 0.95)"},
      save_option()};
  return {"effect",
          "Measure how much a change at one step matters, against an unchanged control",
          {R"(elsewise effect refund-bug --at tool:lookup --result '{"refunded": true}')",
           "elsewise effect run-1 run-2 run-3 --at model#1 --model a-smaller-model --pairs 20"},
          own + change_options() + experiment_options() + rerun_options() + live_options(),
          run_effect};
}

}  // namespace elsewise
