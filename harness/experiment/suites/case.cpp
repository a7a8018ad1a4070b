#include "harness/experiment/suites/case.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/dialects/dialect.h"
#include "harness/experiment/in_order.h"
#include "harness/experiment/lab_report.h"
#include "harness/experiment/suites/baselines.h"
#include "harness/experiment/suites/judge.h"
#include "harness/replay/agent/interrupt.h"
#include "harness/run/run_store.h"
#include "support/text.h"

namespace elsewise {
namespace {

/// An edit of text that today's prompt no longer has would change nothing, and the scenario test nothing.
void require_edited_text(const Change& change, const Run& trial) {
  std::string prompts = change.prompt.value_or("");
  for (const Step& step : trial.steps) {
    if (step.kind != StepKind::model || step.source != Source::live) continue;
    const std::string body = step.http.request.bytes();
    std::ignore =
        dialect_named(step.http.dialect)->with_system(JsonSpan::parse(body), [&](std::string_view text) {
          prompts += text;
          return std::string(text);
        });
  }
  for (const auto& [from, to] : change.prompt_edits) {
    if (from.empty() || prompts.find(from) == std::string::npos)
      throw bad_input("today's system prompt does not contain '" + excerpt(from, 80) + "'");
  }
}

/// From step 0 no prefix shows that the agent works, and one that does nothing breaks no `never_called`.
void require_a_start(const Trial& trial) {
  if (!trial.finished() || trial.info.model_steps + trial.info.tool_steps > 0) return;
  throw Unreproducible(refusal(Divergence{1, "the agent ended without making a call", trial.output}.text()));
}

class CaseRun {
 public:
  CaseRun(Lab& lab, const TestCase& test, const CaseOptions& options)
      : lab_(lab),
        case_(test),
        scenario_(test.scenario),
        options_(options),
        seed_(options.seed.value_or(scenario_.seed)) {}

  Json run() {
    try {
      subject_ = &lab_.prepare(*case_.run, case_.subject);
      appoint_judges();
      if (expects<IdenticalReplay>()) replay();
      if (verdict() == GateVerdict::undecided) run_trials();
    } catch (const Unreproducible& error) {
      diverged_ = true;
      reason_ = fmt::format(
          "Today's code does not do what the recording did: {}\nIf that is intended, record the run again.",
          error.what());
    } catch (const Error& error) {
      reason_ = trim(fmt::format("{}\n{}", error.what(), error.remedy()));
    }
    return json();
  }

 private:
  template <class Kind>
  [[nodiscard]] bool expects() const {
    return std::ranges::any_of(scenario_.expect,
                               [](const Expectation& e) { return std::holds_alternative<Kind>(e); });
  }

  void appoint_judges() {
    if (expects<PassRate>() || expects<EffectBound>() || expects<NoWorseThan>())
      Lab::require_outcome(*subject_);
    for (const Expectation& expectation : scenario_.expect) {
      std::optional<Baseline> baseline;
      if (const auto* earlier = std::get_if<NoWorseThan>(&expectation)) {
        if (options_.update_baselines) write_baseline(earlier->baseline, scenario_.name, measure_baseline());
        baseline = read_baseline(earlier->baseline, scenario_.name);
        baseline->margin = earlier->margin;
      }
      judges_.emplace_back(expectation, options_.risk, scenario_.max_trials, baseline);
    }
  }

  /// On seeds of its own, since a gate takes the baseline's luck to be independent of today's.
  Baseline measure_baseline() {
    Baseline baseline;
    const auto produce = [&](std::size_t index) { return run_treated(derive(seed_, "baseline", 0), index); };
    in_order(scenario_.max_trials, options_.jobs, produce, [&](const Trial& trial) {
      if (trial.abandoned())
        throw refusal("the baseline was not stored: it was interrupted, or the budget ran out");
      baseline.trials += trial.broken() ? 0 : 1;
      baseline.passed += result_of(trial).passed.value_or(false) ? 1 : 0;
      if (options_.on_trial) options_.on_trial(case_, baseline.trials);
      return true;
    });
    if (baseline.trials == 0) throw refusal("the baseline was not stored: every trial broke");
    return baseline;
  }

  void replay() {
    const auto difference = lab_.replay(*subject_).difference(subject_->run);
    for (Judge& judge : judges_) {
      if (std::holds_alternative<IdenticalReplay>(judge.expectation())) judge.add_replay(difference);
    }
  }

  Trial run_treated(std::uint64_t seed, std::size_t index) {
    return lab_.run(*subject_, {case_.fork.at, case_.fork.treated, trial_seed(seed, "pair", index),
                                scenario_.randomness});
  }

  void run_trials() {
    const bool paired = expects<EffectBound>();
    const auto produce = [&](std::size_t index) {
      return paired ? run_trial_set(lab_, *subject_, {case_.fork}, scenario_.randomness, seed_, index)
                    : TrialSet{.treated = {run_treated(seed_, index)}};
    };
    in_order(scenario_.max_trials, options_.jobs, produce, [&](const TrialSet& set) {
      if (set.control.abandoned() || set.treated.front().abandoned()) {
        reason_ = interrupted() ? "It was interrupted." : "The budget of model calls or tokens ran out.";
        return false;
      }
      const Trial& trial = set.treated.front();
      if (trials_ == 0 && scenario_.change.files.empty()) require_a_start(trial);
      if (!scenario_.change.prompt_edits.empty() && trial.info.live_calls > 0 &&
          !std::exchange(saw_prompt_, true))
        require_edited_text(scenario_.change, load_run(lab_.store(), trial.info.id));
      for (Judge& judge : judges_) judge.add(lab_.store(), trial, &set.control);
      ++trials_;
      crashes_ += trial.finished() && trial.info.exit_status != subject_->run.info.exit_status ? 1 : 0;
      if (options_.on_trial) options_.on_trial(case_, trials_);
      return verdict() == GateVerdict::undecided;
    });
  }

  [[nodiscard]] GateVerdict verdict() const {
    const auto count = [&](GateVerdict verdict) {
      return std::ranges::count(judges_, verdict, &Judge::verdict);
    };
    if (diverged_ || count(GateVerdict::fail) > 0) return GateVerdict::fail;
    return count(GateVerdict::pass) == std::ssize(scenario_.expect) ? GateVerdict::pass
                                                                    : GateVerdict::undecided;
  }

  /// What the reader should know about the code that ran.
  [[nodiscard]] Json notes() const {
    Json notes = Json::array();
    const auto note = [&](const auto& names, std::string_view before, std::string_view after) {
      std::vector<std::string> texts(names.begin(), names.end());
      if (!texts.empty())
        notes.push_back(
            fmt::format("{}{}{}", before, excerpt(fmt::format("{}", fmt::join(texts, ", ")), 200), after));
    };
    if (subject_ == nullptr) return notes;
    note(subject_->changed_files.doubtful,
         "Changed since the recording, but taken for data and kept as recorded: ",
         ". List them under 'code' or 'state'.");
    note(lab_.notes().changed,
         "Steadily otherwise than when recorded: ", ". Before the fork, the recorded answers stand.");
    note(lab_.notes().blocked_hosts, "Blocked by the sandbox: ", ".");
    if (crashes_ > 0)
      notes.push_back("The agent's exit status was not the recorded one in " + counted(crashes_, "trial") +
                      '.');
    return notes;
  }

  [[nodiscard]] Json json() const {
    Json json = {{"name", scenario_.name},
                 {"verdict", name_of(verdict())},
                 {"file", scenario_.file.string()},
                 {"line", scenario_.line},
                 {"run", case_.run->info.id},
                 {"step", case_.fork.at},
                 {"change", describe(case_.fork.treated)},
                 {"seed", seed_},
                 {"trials", trials_},
                 {"model_calls", lab_.spent().calls},
                 {"tokens", lab_.spent().usage.input_tokens + lab_.spent().usage.output_tokens},
                 {"seconds", static_cast<double>(now_ms() - began_ms_) / 1000},
                 {"expectations", Json::array()},
                 {"notes", notes()}};
    for (const Judge& judge : judges_) json["expectations"].push_back(judge.json());
    if (!reason_.empty()) json["reason"] = reason_;
    return json;
  }

  Lab& lab_;
  const TestCase& case_;
  const Scenario& scenario_;
  const CaseOptions& options_;
  std::uint64_t seed_;
  std::int64_t began_ms_ = now_ms();

  const Subject* subject_ = nullptr;
  std::vector<Judge> judges_;
  int trials_ = 0;
  int crashes_ = 0;
  bool saw_prompt_ = false;
  bool diverged_ = false;
  std::string reason_;
};

}  // namespace

Json run_case(Store& store, LabOptions lab_options, const TestCase& test, const CaseOptions& options) {
  const Scenario& scenario = test.scenario;
  // Packages and the model itself change unseen, and finding that is what a suite is for.
  lab_options.reuse_trials = false;
  lab_options.allow_changed_tools = true;
  lab_options.noisy.insert(lab_options.noisy.end(), scenario.noisy.begin(), scenario.noisy.end());
  std::optional<std::int64_t>& calls = lab_options.allowance.calls;
  if (scenario.max_calls) calls = std::min(calls.value_or(INT64_MAX), *scenario.max_calls);
  Lab lab(store, std::move(lab_options));
  return CaseRun(lab, test, options).run();
}

}  // namespace elsewise
