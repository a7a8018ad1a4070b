#include "harness/replay/lane.h"

#include "harness/run/run_store.h"
#include "snapshots/snapshot.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr int killed_status = 128 + 9;

/// A run that holds the plan's prefix and nothing of its own yet.
Run begin_run(const Setting& setting, const Plan& plan) {
  Run run{.info = {.id = new_id(),
                   .created_ms = now_ms(),
                   .seed = plan.seed,
                   .parent = plan.recording->info.id,
                   .shared_until = plan.fork_tick},
          .launch = setting.launch,
          .intervention = standing_part(plan.intervention),
          .initial = plan.initial};
  for (const Step& step : plan.recording->steps) {
    if (step.ended > plan.fork_tick && (!plan.recorded_suffix || is_reading(step))) continue;
    Step& kept = run.steps.emplace_back(plan.served(step));
    if (kept.source == Source::live) kept.source = Source::recorded;
  }
  return run;
}

void mark_broken(Rerun& rerun, const std::string& problem) {
  rerun.run.info.ending = rerun.findings.ending = Ending::broken;
  rerun.run.info.problem = rerun.findings.problem = problem;
  rerun.run.info.outcome.reset();
}

}  // namespace

ToolValue Lane::run_tool(const std::string& command, const std::string& arguments) {
  ShellResult result = room_.run_shell(command, arguments);
  if (!result.status || *result.status == 126 || *result.status == 127) {
    throw bad_input("the tool's stand-in `" + command + "` could not run: " + excerpt(result.errors, 300));
  }
  if (*result.status != 0)
    return {.text = std::string(trim(result.output + result.errors)), .is_error = true};
  if (result.output.ends_with('\n')) result.output.pop_back();
  return {.text = std::move(result.output)};
}

Rerun Lane::run(const Setting& setting, const Plan& plan) {
  const bool is_new = !agent_ || &setting != &room_.setting() || !agent_->starts_from(plan.initial);
  if (is_new) {
    agent_.reset();
    room_.set_up(setting, plan.initial.folders);
    agent_.emplace(room_, plan.initial);
  } else {
    agent_->run_again();
  }
  Session session(plan, *this, room_.site().upstreams, room_.site().secrets);
  std::optional<int> status;
  {
    const Server doors(agent_->doors(session));
    status =
        supervise([&](auto time) { return agent_->wait_for(time, session); }, session, setting.time_limit);
  }
  auto [findings, steps] = session.finish();
  Rerun rerun{begin_run(setting, plan), std::move(findings), agent_->output()};
  if (!agent_->can_run_again()) agent_.reset();
  rerun.warmed_up = is_new && agent_;

  conclude(rerun.run, rerun.findings, std::move(steps));
  rerun.run.info.exit_status = status.value_or(124);
  rerun.run.final.folders = capture();
  judge(rerun, plan);
  return rerun;
}

/// Gives the trial its outcome, or says why it has none.
void Lane::judge(Rerun& rerun, const Plan& plan) {
  RunInfo& info = rerun.run.info;
  if (rerun.output.starts_with("bwrap: ")) {
    mark_broken(rerun, "the agent could not be started: " + excerpt(rerun.output, 300));
  } else if (info.exit_status == killed_status && plan.recording->info.exit_status != killed_status) {
    mark_broken(rerun, "the agent was killed, perhaps for want of memory");
  } else if (info.ending == Ending::timed_out || info.ending == Ending::step_limit) {
    info.outcome = Outcome{.passed = false, .detail = info.problem};
  } else if (info.ending != Ending::exited) {
    info.outcome.reset();
  } else if (const auto problem = run_grader(rerun.run)) {
    mark_broken(rerun, *problem);
  }
}

std::optional<std::string> Lane::run_grader(Run& run) {
  Store& store = room_.site().store;
  if (const auto& script = room_.setting().grader_script) {
    const auto content = [&](const Snapshot& in) {
      return read_snapshot_file(store, in.folders.front(), script->first);
    };
    if (content(run.initial) == content(run.final)) {
      std::vector<Hash> folders = run.final.folders;
      folders.front() = edit_snapshot(store, folders.front(), {{script->first, script->second}});
      room_.set_up(room_.setting(), folders);
      fs::permissions(room_.workspace() / script->first, fs::perms::owner_exec, fs::perm_options::add);
    }
  }
  const RunGrader in_room = [&](const std::string& command, const std::string& transcript) {
    constexpr const char* name = "transcript.json";
    write_file(room_.handed_in(name), transcript);
    ShellResult result =
        room_.run_shell(command, transcript, {{"ELSEWISE_TRANSCRIPT", room_.seen_inside(name)}});
    fs::remove(room_.handed_in(name));  // the next agent must not find it
    return result;
  };
  return grade(run, in_room, room_.site().secrets);
}

std::optional<std::string> Lane::regrade(const Setting& setting, Run& run) {
  agent_.reset();
  room_.set_up(setting, run.final.folders);
  run.launch.grade = setting.launch.grade;
  return run_grader(run);
}

}  // namespace elsewise
