#include "harness/experiment/lab.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/experiment/cluster/executor.h"
#include "harness/experiment/imported.h"
#include "harness/experiment/soundness.h"
#include "harness/replay/agent/interrupt.h"
#include "harness/replay/launch.h"
#include "harness/replay/workspace_secrets.h"
#include "harness/run/run_store.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr int max_attempts = 3;
/// If this many trials break before any finishes, the fault is not chance.
constexpr int max_broken_from_the_start = 3;
/// Nor is it if this many break in a row later on.
constexpr int max_broken_in_a_row = 10;

}  // namespace

Lab::Lab(Store& store, LabOptions options)
    : options_(std::move(options)),
      secrets_(present_variables()),
      upstreams_(present_variables(), options_.upstreams, options_.allowance),
      site_{store, upstreams_, secrets_, nullptr, parse_open_hosts(options_.open_hosts), options_.shortcuts} {
  if (options_.sandbox) site_.sandbox = &sandbox_.emplace();
  catch_interrupts();
}

template <class Work>
auto Lab::in_lane(Work work) {
  std::unique_lock lock(mutex_);
  if (idle_lanes_.empty()) idle_lanes_.push_back(std::make_unique<Lane>(site_));
  std::unique_ptr<Lane> lane = std::move(idle_lanes_.back());
  idle_lanes_.pop_back();
  lock.unlock();
  auto result = work(*lane);
  lock.lock();
  if (options_.shortcuts) idle_lanes_.push_back(std::move(lane));
  return result;
}

const Subject& Lab::prepare(Run run, const SubjectOptions& options) {
  if (is_imported(site_.store, run)) return prepare_log(std::move(run), options);
  Subject made = make_subject(site_, std::move(run), options);
  std::unique_lock lock(mutex_);
  Subject& subject = subjects_.emplace_back(std::move(made));
  for (const std::string& name : changed_variables(subject.setting.launch))
    notes_.changed_variables.insert(name);
  lock.unlock();
  if (options.grade) {
    const auto problem = in_lane([&](Lane& lane) { return lane.regrade(subject.setting, subject.run); });
    if (problem) throw refusal("on the recorded run's final workspace, " + *problem);
  }
  return subject;
}

const Subject& Lab::adopt(Subject subject) {
  learn_from_workspace(secrets_, subject.setting.originals.front());
  const std::lock_guard lock(mutex_);
  return subjects_.emplace_back(std::move(subject));
}

/// The log's own outcome is set aside: a trial is graded by the user's command, and so must the log be.
const Subject& Lab::prepare_log(Run run, const SubjectOptions& options) {
  if (options_.executor) throw bad_input("an imported run's trials run on this machine alone", "Use --jobs.");
  const fs::path workspace = fs::canonical(options.workspace.value_or("."));
  // The folder may well hold the logs themselves. A grader alone need only read it, and is given no copy.
  const bool is_copied = options.tool_server || !options_.sandbox;
  const TemporaryFolder nothing;
  learn_from_workspace(secrets_, workspace);
  std::unique_lock lock(mutex_);
  const auto [snapshot, is_new] = log_workspaces_.try_emplace(is_copied ? workspace : "");
  if (is_new)
    snapshot->second =
        Workspace(site_.store, is_copied ? workspace : nothing.path(), {.secrets = &secrets_}).capture();
  adopt_log(run, workspace, snapshot->second, options, secrets_);
  LogSetting log{options.model.value_or(""), run.tools};
  Subject& subject = subjects_.emplace_back(make_subject(site_, std::move(run), options, std::move(log)));
  lock.unlock();
  if (!is_copied) subject.setting.left_out = {{workspace, workspace}};
  const Run replayed =
      in_lane([&](Lane& lane) { return lane.run(subject.setting, plan_replay(subject.run)).run; });
  if (replayed.info.ending != Ending::exited)
    throw refusal("on the imported run itself, " + replayed.info.problem);
  subject.run.final = replayed.final;
  subject.run.info.outcome = replayed.info.outcome;
  return subject;
}

void Lab::require_outcome(const Subject& subject) {
  if (subject.setting.log && subject.setting.launch.grade.empty()) {
    throw refusal("an imported run's outcome cannot be worked out again, so there is nothing to measure",
                  "Pass --grade with a command that checks the next reply or, with --mcp, the whole run.");
  }
  if (subject.run.info.outcome || !subject.setting.launch.grade.empty()) return;
  throw refusal("the run has no outcome, so there is nothing to measure",
                "Pass --grade with a command that exits 0 when the final workspace is right, or --grade exit "
                "to use the agent's own exit status.");
}

Rehearsal Lab::rehearse_plan(const Subject& subject, const Plan& plan) {
  // An agent that stays between trials is judged on its second run, which shows what the first left in it.
  // So is one whose sandbox broke, as it does when a socket that it was to cover has just been removed.
  const auto once_or_twice = [&](Lane& lane) {
    Rerun rerun = lane.run(subject.setting, plan);
    return rerun.warmed_up || rerun.run.info.ending == Ending::broken ? lane.run(subject.setting, plan)
                                                                      : rerun;
  };
  Rehearsal rehearsal = rehearse(site_.store, subject.run, [&] { return in_lane(once_or_twice); },
                                 {options_.noisy, subject.todays_code});
  const std::lock_guard lock(mutex_);
  notes_.noisy.insert(rehearsal.noisy.begin(), rehearsal.noisy.end());
  notes_.drift.insert(rehearsal.drift.begin(), rehearsal.drift.end());
  for (const ChangedAnswer& answer : rehearsal.changed) notes_.changed.insert(answer.tool);
  notes_.changed.insert(rehearsal.changed_files.begin(), rehearsal.changed_files.end());
  return rehearsal;
}

Rehearsal Lab::replay(const Subject& subject) {
  if (continuation_kind(subject) == "next_reply") {
    throw refusal("an imported run has no agent to start again",
                  "With --mcp COMMAND, its tool calls are made again and their results compared.");
  }
  return rehearse_plan(subject, plan_replay(subject.run));
}

const Rehearsal& Lab::check_fork(const Subject& subject, int at) {
  std::unique_lock lock(mutex_);
  Check& check = checks_[{&subject, at}];
  lock.unlock();
  const std::lock_guard one_at_a_time(check.mutex);
  if (check.rehearsal) return *check.rehearsal;
  Plan plan = plan_null_fork(site_.store, subject.run, at);
  plan.todays_instructions = subject.todays_code;
  Rehearsal rehearsal = rehearse_plan(subject, plan);
  require_reproduced(subject, at, plan, rehearsal, options_.allow_changed_tools);
  return check.rehearsal.emplace(std::move(rehearsal));
}

Lab::Prepared Lab::prepare_trial(const Subject& subject, const TrialSpec& spec) {
  Plan plan = plan_fork(site_.store, subject.run, spec.at, spec.intervention);
  plan.recorded_draws = spec.randomness == Randomness::recorded;
  plan.seed = plan.recorded_draws ? subject.run.info.seed : spec.seed;
  plan.todays_instructions = subject.todays_code;
  plan.max_steps = subject.max_steps;
  std::string key = key_for(subject, spec, plan);
  return {subject, spec, std::move(plan), std::move(key), check_fork(subject, spec.at)};
}

/// Names everything that the trial's result depends on.
std::string Lab::key_for(const Subject& subject, const TrialSpec& spec, const Plan& plan) {
  Json parts = {
      subject.run.info.id, subject.fingerprint,      plan.fork_tick,    to_json(spec.intervention),
      spec.seed,           name_of(spec.randomness), subject.max_steps, subject.setting.time_limit.count(),
      options_.sandbox,    options_.open_hosts};
  // The first model call's route goes first: it is the one that a bare --upstream serves.
  const auto first = std::ranges::find(subject.run.steps, StepKind::model, &Step::kind);
  if (first != subject.run.steps.end()) parts.push_back(upstreams_.public_address(first->http.route));
  for (const auto& [route, recorded] : subject.run.launch.upstreams) {
    upstreams_.check_against(route, recorded);
    parts.push_back(upstreams_.public_address(route));
  }
  return sha256(dump(parts)).hex().substr(0, 32);
}

/// Runs a trial until it is not broken. A new attempt pays for no answer that an earlier one got.
Rerun Lab::attempt(const Subject& subject, Plan plan, const Rehearsal& rehearsal) {
  std::list<Run> earlier;
  for (int calls = 0;;) {
    Rerun rerun = in_lane([&](Lane& lane) { return lane.run(subject.setting, plan); });
    RunInfo& info = rerun.run.info;
    info.live_calls = calls += info.live_calls;
    if (interrupted() || (upstreams_.meter().ran_out() && info.ending == Ending::broken))
      info.ending = Ending::interrupted;
    if (break_if_blocked(subject.run, rehearsal, rerun)) return rerun;
    const bool broke = info.ending == Ending::broken || info.ending == Ending::diverged;
    if (!broke || earlier.size() + 1 == max_attempts) return rerun;
    plan.echoes.push_back(&earlier.emplace_back(std::move(rerun.run)));
  }
}

void Lab::note(const Rerun& rerun) {
  const RunInfo& info = rerun.run.info;
  const std::lock_guard lock(mutex_);
  ++notes_.trials;
  notes_.shared_answers += rerun.findings.shared_answers;
  notes_.restarts += rerun.could_not_stay ? 1 : 0;
  notes_.dropped_thinking |= rerun.findings.dropped_thinking;
  notes_.stopped_by_limits += info.ending == Ending::timed_out || info.ending == Ending::step_limit ? 1 : 0;
  for (const auto& [host, tools] : rerun.findings.blocked) notes_.blocked_hosts.insert(host);
  const bool broke = info.ending == Ending::broken || info.ending == Ending::diverged;
  broken_in_a_row_ = broke ? broken_in_a_row_ + 1 : 0;
  if (broken_in_a_row_ == notes_.trials && broken_in_a_row_ >= max_broken_from_the_start) {
    throw refusal("every trial so far has broken: " + info.problem);
  }
  if (broken_in_a_row_ >= max_broken_in_a_row) {
    throw refusal(
        fmt::format("the last {} trials have broken: {}", std::exchange(broken_in_a_row_, 0), info.problem),
        "Once that is mended, the same command goes on from the trials that finished.");
  }
}

Trial Lab::run(const Subject& subject, const TrialSpec& spec, const Trial* other_arm) {
  if (subject.setting.log) check_log_upstream(subject, spec.intervention, upstreams_);
  Prepared trial = prepare_trial(subject, spec);
  const bool reusable = options_.reuse_trials && spec.kind == RunKind::trial;
  if (const auto stored = reusable ? find_run_by_key(site_.store, trial.key) : std::nullopt) {
    note({.run = {.info = *stored}});
    const std::lock_guard lock(mutex_);
    ++notes_.reused_trials;
    notes_.reused_calls += stored->live_calls;
    return {.info = *stored, .reused = true};
  }
  if (interrupted() || upstreams_.meter().ran_out()) return {.info = {.ending = Ending::interrupted}};

  Rerun rerun = options_.executor ? delegate(trial, other_arm) : run_here(std::move(trial), other_arm);
  if (rerun.run.info.ending == Ending::interrupted) return {.info = {.ending = Ending::interrupted}};
  note(rerun);
  return {.info = std::move(rerun.run.info), .output = std::move(rerun.output)};
}

Rerun Lab::delegate(const Prepared& trial, const Trial* other_arm) {
  const auto& [subject, spec, plan, key, rehearsal] = trial;
  Order order{spec, other_arm != nullptr ? other_arm->info.id : "", rehearsal.changed_names()};
  order.unsettled.insert(rehearsal.noisy.begin(), rehearsal.noisy.end());
  std::unique_lock lock(mutex_);
  auto& shipped = shipped_[&subject];
  if (!shipped) shipped = options_.executor->ship(site_.store, subject, options_);
  lock.unlock();
  auto delivery =
      upstreams_.meter().has_room() ? options_.executor->run(site_.store, *shipped, order) : std::nullopt;
  if (!delivery) return {.run = {.info = {.ending = Ending::interrupted}}};
  upstreams_.meter().add(delivery->spent.usage, delivery->spent.calls);
  return std::move(delivery->rerun);
}

Rerun Lab::carry_out(const Subject& subject, const TrialSpec& spec, const Trial* other_arm) {
  return run_here(prepare_trial(subject, spec), other_arm);
}

Rerun Lab::run_here(Prepared trial, const Trial* other_arm) {
  auto& [subject, spec, plan, key, rehearsal] = trial;
  std::optional<Run> other;
  if (other_arm != nullptr && !other_arm->abandoned() && other_arm->info.model_steps > 0) {
    plan.echoes.push_back(&other.emplace(load_run(site_.store, other_arm->info.id)));
  }
  Rerun rerun = attempt(subject, std::move(plan), rehearsal);
  RunInfo& info = rerun.run.info;
  if (info.ending == Ending::interrupted) return rerun;
  // A single fork is there to be looked at. In an experiment the sandbox's doing must not count as the
  // agent's.
  if (spec.kind == RunKind::trial && options_.sandbox) break_if_confined(subject.run, rerun);
  // An agent that was to declare its outcome and crashed first has failed.
  if (info.ending == Ending::exited && !info.outcome && subject.run.info.outcome) {
    info.outcome = Outcome{.detail = "the agent ended without declaring an outcome"};
  }
  info.kind = spec.kind;
  info.name = spec.name;
  info.forked_at = spec.at;
  info.change = secrets_.hidden(describe(spec.intervention));
  if (info.outcome && spec.kind == RunKind::trial) info.key = key;
  save_run(site_.store, rerun.run);
  return rerun;
}

LabNotes Lab::notes() const {
  const std::lock_guard lock(mutex_);
  return notes_;
}

}  // namespace elsewise
