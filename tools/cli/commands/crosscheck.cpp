#include "harness/experiment/crosscheck.h"

#include <fmt/format.h>

#include <algorithm>

#include "tools/cli/lab_options.h"
#include "tools/cli/progress.h"
#include "tools/cli/question_options.h"
#include "tools/cli/table_options.h"

namespace elsewise {
namespace {

std::optional<Change> read_control(const Arguments& arguments) {
  const auto text = [&](const char* option) {
    const auto typed = arguments.text(option);
    return typed ? std::optional(text_or_file(*typed)) : std::nullopt;
  };
  const Change control{.result = text("--control-result"),
                       .every_call = arguments.has("--every-call") && arguments.has("--control-result"),
                       .prompt = text("--control-prompt"),
                       .model = arguments.text("--control-model")};
  return control.result || control.prompt || control.model ? std::optional(control) : std::nullopt;
}

EffectOptions read_replay(const Arguments& arguments, double level) {
  EffectOptions options{.at = *arguments.text("--at"),
                        .changes = read_changes(arguments),
                        .control = read_control(arguments),
                        .pairs = arguments.integer("--pairs", 1, 1000).value_or(1),
                        .stopping = {.level = level},
                        .seed = arguments.seed().value_or(0),
                        .randomness = read_randomness(arguments),
                        .jobs = read_jobs(arguments)};
  if (options.changes.size() > 1) throw bad_input("the treated arm takes one --result");
  return options;
}

Output run_crosscheck(const Arguments& arguments) {
  const std::optional<RunTable> runs = runs_from(arguments);
  const Table table = table_from(arguments, runs);
  CrosscheckOptions options{.question = question_from(arguments, table),
                            .subject = read_subject_options(arguments)};
  if (options.question.outcome.empty()) options.question.outcome = "passed";
  options.question = checked_by_timing(runs, table, options.question);
  options.replay = read_replay(arguments, options.question.level);
  options.sample = arguments.integer("--sample", 2, 1'000'000).value_or(options.sample);
  options.margin = arguments.number("--margin", 0.001, 1).value_or(options.margin);

  Store store(arguments.store_path(), Store::Open::existing);
  Lab lab(store, read_lab_options(arguments));
  const Crosscheck result = [&] {
    const Progress progress;
    progress.show(0, std::nullopt, "checking that the sampled runs can be reproduced");
    return crosscheck(lab, table, runs->ids(), options, [&](const EffectResult& so_far) {
      progress.show(so_far.sets.size(), so_far.subjects.size() * *options.replay.pairs,
                    fmt::format("pairs, {} model calls", lab.spent().calls));
      return true;
    });
  }();
  return {crosscheck_json(lab, result), crosscheck_text(lab, result),
          result.agreement == Agreement::undecided ? static_cast<int>(Status::refused) : 0};
}

/// Those of `estimate`'s options that leave the log's population one that can be sampled evenly.
std::vector<Option> log_options() {
  const std::vector<std::string> kept = {"--where",        "--treatment", "--adjust",     "--treated",
                                         "--control",      "--method",    "--level",      "--propensity",
                                         "--overlap-only", "--trim",      "--randomized", "--declare"};
  std::vector<Option> options = table_options() + question_options();
  std::erase_if(options, [&](const Option& option) { return std::ranges::count(kept, option.name) == 0; });
  return options;
}

}  // namespace

Command crosscheck_command() {
  const std::vector<Option> own = {
      {"--outcome", "COLUMN", "The logged outcome that the grader repeats (default: passed)"},
      {"--control-result", "TEXT|@FILE", "What the step answers in the control arm"},
      {"--control-prompt", "TEXT|@FILE", "The control arm's system prompt"},
      {"--control-model", "NAME", "The control arm's model"},
      {"--sample", "N", "Replay this many runs, drawn at random (default: 100)"},
      {"--margin", "P", "Say that they agree once a gap this large is ruled out (default: 0.2)"},
      {"--pairs", "N", "Run this many pairs of each (default: 1)"}};
  return {"crosscheck",
          "Set a log's estimate of an effect beside paired replays of its runs",
          {"elsewise crosscheck --treatment used.verify --adjust size --at tool:route --result verify "
           "--control-result skip",
           "elsewise crosscheck --treatment model --treated big --control small --adjust task --at model#1 "
           "--model big --control-model small"},
          log_options() + own + change_options() + experiment_options() + rerun_options() + live_options(),
          run_crosscheck};
}

}  // namespace elsewise
