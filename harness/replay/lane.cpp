#include "harness/replay/lane.h"

#include "harness/replay/imported/player.h"
#include "harness/replay/seeds.h"
#include "harness/run/run_store.h"
#include "snapshots/snapshot.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr Seconds max_grading_time{1800};
constexpr const char* reply_name = "reply.json";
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
          .tools = plan.recording->tools,
          .initial = plan.initial};
  for (const Step& step : plan.recording->steps) {
    if (step.ended > plan.fork_tick && (!plan.recorded_suffix || is_reading(step))) continue;
    Step& kept = run.steps.emplace_back(plan.served(step));
    if (kept.source == Source::live) kept.source = Source::recorded;
  }
  return run;
}

}  // namespace

void Rerun::mark_broken(std::string problem) {
  run.info.ending = Ending::broken;
  run.info.problem = std::move(problem);
  run.info.outcome.reset();
}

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

std::optional<int> Lane::supervise_in(RunningAgent& process, Session& session, Seconds time_limit) {
  active_ = &process;
  const RunningAgent::Attendance attendance(process, session, [&] { return session.past_fork(); });
  return supervise([&](auto time) { return process.wait_for(time, session); }, session, time_limit);
}

Rerun Lane::run(const Setting& setting, const Plan& plan) {
  if (setting.log) return continue_log(setting, plan);
  const bool is_new = !agent_ || &setting != &room_.setting() || !agent_->starts_from(plan.initial);
  if (is_new) {
    agent_.reset();
    room_.set_up(setting, plan.initial.folders);
    agent_.emplace(room_, plan.initial, setting.launch.command);
  } else {
    agent_->rewind();
  }
  Session session(plan, *this, room_.site().upstreams, room_.site().secrets);
  const std::optional<int> status = supervise_in(*agent_, session, setting.time_limit);
  Rerun rerun{.run = begin_run(setting, plan), .output = agent_->output()};
  rerun.findings = conclude(rerun.run, session.finish());
  rerun.run.info.exit_status = status.value_or(124);

  // An agent may still be running if it was stopped, and only a grader needs what it started.
  const bool stays = status && agent_->can_run_again();
  rerun.could_not_stay = status && !stays && agent_->offered_to_stay();
  const bool hosts_grader = status && !stays && has_grader(setting.launch);
  if (!stays && !hosts_grader) agent_.reset();
  rerun.run.final.folders = capture();
  judge(rerun, plan, hosts_grader ? &*agent_ : nullptr);
  if (!stays) agent_.reset();
  rerun.warmed_up = is_new && stays;
  return rerun;
}

Rerun Lane::continue_log(const Setting& setting, const Plan& plan) {
  const bool has_server = !setting.launch.command.empty();
  Continuation log(plan, *setting.log, has_server);
  agent_.reset();
  active_ = nullptr;
  room_.set_up(setting, plan.initial.folders);
  Session session(log.live_plan(), *this, room_.site().upstreams, room_.site().secrets,
                  [&](const Step& step) { log.hear(step); });
  {
    std::optional<RunningAgent::Attendance> attendance;
    Player player(session);
    if (has_server) {
      active_ = &agent_.emplace(room_, plan.initial, setting.launch.command, player.server_end());
      attendance.emplace(*agent_, session, [&] { return log.past_fork(); });
    }
    player.start(log);
    const auto wait_for_either = [&](auto time) {
      return player.ends_within(time) ? 0 : has_server ? agent_->wait_for({}, session) : std::nullopt;
    };
    supervise(wait_for_either, session, setting.time_limit);
  }
  SessionEnd end = session.finish();
  Rerun rerun{.run = begin_run(setting, plan), .output = has_server ? agent_->output() : ""};
  agent_.reset();
  log.attach(end, rerun.output);
  rerun.findings = conclude(rerun.run, std::move(end));
  rerun.run.final.folders = capture();
  judge(rerun, plan, nullptr);
  return rerun;
}

std::set<std::string> Lane::take_blocked() {
  return active_ != nullptr ? active_->take_blocked() : std::set<std::string>();
}

/// Gives the trial its outcome, or says why it has none.
void Lane::judge(Rerun& rerun, const Plan& plan, RunningAgent* ended) {
  RunInfo& info = rerun.run.info;
  if (rerun.output.starts_with("bwrap: ")) {
    rerun.mark_broken("the agent could not be started: " + excerpt(rerun.output, 300));
  } else if (info.exit_status == killed_status && plan.recording->info.exit_status != killed_status) {
    rerun.mark_broken("the agent was killed, perhaps for want of memory");
  } else if (info.ending == Ending::timed_out || info.ending == Ending::step_limit) {
    info.outcome = Outcome{.passed = false, .detail = info.problem};
  } else if (info.ending != Ending::exited) {
    info.outcome.reset();
  } else if (const auto problem = run_grader(rerun.run, plan, ended)) {
    rerun.mark_broken(*problem);
  }
}

void Lane::bring_grader_files(const Run& run, const RunningAgent& host) {
  if (room_.setting().grader_files.empty()) return;
  Store& store = room_.site().store;
  const auto& own = room_.setting().grader_files;
  std::map<fs::path, std::optional<std::string>> files(own.begin(), own.end());
  std::vector<Hash> folders = run.final.folders;
  for (const FileChange& change : diff_snapshots(store, run.initial.folders.front(), folders.front()))
    files.erase(change.path);
  folders.front() = edit_snapshot(store, folders.front(), files);
  room_.restore(folders, host.process());
  for (const auto& [path, content] : files) {
    if (content->starts_with("#!"))
      fs::permissions(room_.workspace() / path, fs::perms::owner_exec, fs::perm_options::add);
  }
}

std::optional<std::string> Lane::run_grader(Run& run, const Plan& plan, RunningAgent* ended) {
  // A grader may ask a model too. It gets a session with nothing recorded, which in a rehearsal stops it.
  static const Run nothing;
  const Plan judging{.recording = &nothing,
                     .recorded_suffix = plan.recorded_suffix,
                     .seed = derive(plan.seed, "grader", 0),
                     .seeds_model = true};
  SessionEnd end;
  const RunGrader in_room = [&](const std::string& transcript) {
    std::optional<RunningAgent> alone;
    RunningAgent& host =
        ended != nullptr ? *ended : alone.emplace(room_, run.initial, std::vector<std::string>());
    bring_grader_files(run, host);
    write_file(room_.handed_in(transcript_name), transcript);
    Session session(judging, *this, room_.site().upstreams, room_.site().secrets);
    const bool grades_reply = room_.setting().log && run.launch.command.empty();
    if (grades_reply) write_file(room_.handed_in(reply_name), last_reply_json(run));
    host.start_grader(session, grades_reply ? reply_name : transcript_name);
    const std::optional<int> status = supervise_in(host, session, max_grading_time);
    fs::remove(room_.handed_in(transcript_name));  // the next agent must not find it
    end = session.finish();
    return host.grader_result(status);
  };
  std::optional<std::string> problem = grade(run, in_room, room_.site().secrets);
  run.info.live_calls += end.live_calls;
  if (end.ending == Ending::diverged) return std::nullopt;
  if (end.ending != Ending::exited) return "the grader did not finish: " + end.problem;
  if (problem || !has_grader(run.launch) || run.info.outcome->passed) return problem;
  if (!end.findings.blocked.empty())
    return "the grader failed, having tried to reach " + end.findings.blocked.begin()->first +
           "; see --open-host";
  if (blames_sandbox(run.info.outcome->detail))
    return "the grader cannot work in the sandbox\n" + run.info.outcome->detail;
  return std::nullopt;
}

std::optional<std::string> Lane::regrade(const Setting& setting, Run& run) {
  agent_.reset();
  room_.set_up(setting, run.final.folders);
  run.launch.grade = setting.launch.grade;
  return run_grader(run, {}, nullptr);
}

}  // namespace elsewise
