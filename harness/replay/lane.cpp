#include "harness/replay/lane.h"

#include <netinet/in.h>

#include "harness/doors/model_proxy.h"
#include "harness/replay/launch.h"
#include "harness/run/run_store.h"
#include "snapshots/snapshot.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

/// In a sandbox the network and /run are the trial's own, so these never clash and need no secret.
constexpr std::uint16_t sandbox_port = 18471;
constexpr const char* sandbox_token = "elsewise";
constexpr const char* sandbox_box = "/run/elsewise";
constexpr std::size_t output_bytes = 4000;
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

Lane::Lane(const Site& site) : site_(site), box_(root_.path() / "box") {
  fs::create_directory(box_);
  write_file(box_ / "hosts", hosts_file(site.open_hosts));
  write_file(box_ / "resolv.conf", "nameserver 127.0.0.1\n");
}

void Lane::set_up(const Setting& setting, const Snapshot& snapshot) {
  const bool fits = setting_ != nullptr && setting_->originals == setting.originals &&
                    setting_->launch.exclude == setting.launch.exclude;
  setting_ = &setting;
  if (!fits) {
    copies_.clear();
    for (std::size_t i = 0; i < setting.originals.size(); ++i) {
      fs::create_directories(copies_.emplace_back(root_.path() / std::to_string(i)));
    }
    environment_.emplace(site_.store, setting.launch, copies_, site_.secrets,
                         site_.sandbox != nullptr ? std::vector<fs::path>() : setting.originals);
  }
  environment_->restore(snapshot.folders);
}

ProcessSpec Lane::spec_for(std::vector<std::string> command) const {
  const bool sandboxed = site_.sandbox != nullptr;
  const Launch& launch = setting_->launch;
  ProcessSpec spec{std::move(command), sandboxed ? launch.folders.front() : copies_.front(),
                   variables_for_rerun(launch, present_variables(), sandboxed)};
  spec.variables["PWD"] = spec.folder;
  const auto adapt = [&](std::string& text) {
    site_.secrets.reveal(text);
    // Without a sandbox the copy has another path, and nothing that we hand the agent may name the original.
    for (std::size_t i = 0; !sandboxed && i < copies_.size(); ++i) {
      text = replace_all(text + '/', launch.folders[i].string() + '/', copies_[i].string() + '/');
      text.pop_back();
    }
  };
  std::ranges::for_each(spec.command, adapt);
  for (auto& [name, value] : spec.variables) adapt(value);
  return spec;
}

ProcessSpec Lane::confined(ProcessSpec spec, const PrivateNetwork& network) const {
  if (site_.sandbox == nullptr) return spec;
  std::vector<Mount> mounts = {{box_, sandbox_box}};
  for (const char* name : {"hosts", "resolv.conf"}) {
    std::error_code absent;
    const fs::path target = fs::canonical(fs::path("/etc") / name, absent);
    if (!absent) mounts.push_back({box_ / name, target});
  }
  for (std::size_t i = 0; i < copies_.size(); ++i)
    mounts.push_back({copies_[i], setting_->launch.folders[i], true});
  mounts.insert(mounts.end(), setting_->left_out.begin(), setting_->left_out.end());
  spec.prepare = [&network] { return network.enter(); };
  return site_.sandbox->wrap(std::move(spec), mounts, setting_->launch.command);
}

ShellResult Lane::run_shell(const std::string& command, const std::string& input) const {
  ProcessSpec spec = spec_for({"/bin/sh", "-c", command});
  spec.variables["ELSEWISE_TRANSCRIPT"] = (site_.sandbox != nullptr ? sandbox_box : box_) / "transcript.json";
  const PrivateNetwork network({});
  return run_to_end(confined(std::move(spec), network), input);
}

void Lane::restore(const std::vector<Hash>& folders) {
  environment_->restore(
      folders, [&] { return agent_->open_files(); },
      site_.sandbox != nullptr ? setting_->launch.folders : copies_);
}

ToolValue Lane::run_tool(const std::string& command, const std::string& arguments) {
  ShellResult result = run_shell(command, arguments);
  if (!result.status || *result.status == 126 || *result.status == 127) {
    throw bad_input("the tool's stand-in `" + command + "` could not run: " + excerpt(result.errors, 300));
  }
  if (*result.status != 0)
    return {.text = std::string(trim(result.output + result.errors)), .is_error = true};
  if (result.output.ends_with('\n')) result.output.pop_back();
  return {.text = std::move(result.output)};
}

std::set<std::string> Lane::take_blocked() {
  return network_ != nullptr && site_.sandbox != nullptr ? network_->take_blocked() : std::set<std::string>();
}

std::optional<int> Lane::run_agent(Session& session, const Descriptor& output) {
  const bool sandboxed = site_.sandbox != nullptr;
  std::vector<Descriptor> listeners;
  if (!sandboxed) listeners.push_back(listen_on_loopback(0));
  const std::string token = sandboxed ? sandbox_token : new_id() + new_id();
  Descriptor sdk_listener = listen_on_path(box_ / "sdk");

  std::string typed = setting_->launch.input;
  site_.secrets.reveal(typed);
  const Descriptor input = memory_file(typed);
  ProcessSpec spec = spec_for(setting_->launch.command);
  spec.input = input.get();
  spec.output = spec.errors = output.get();
  attach(spec, setting_->launch, site_.upstreams,
         proxy_url(sandboxed ? sandbox_port : port_of(listeners.front()), token),
         (sandboxed ? sandbox_box : box_) / "sdk");

  Process agent(confined(std::move(spec), *network_));
  agent_ = &agent;
  if (sandboxed) listeners = network_->take_listeners();
  std::vector<Server::Service> services =
      doors_to(session, std::move(listeners.front()), token, std::move(sdk_listener));
  for (std::size_t i = 1; i < listeners.size(); ++i) {
    services.push_back({std::move(listeners[i]), [&, &host = site_.open_hosts[i - 1]](int connection) {
                          if (session.past_fork()) relay_to(host, connection);
                        }});
  }
  const Server doors(std::move(services));
  return supervise(agent, session, setting_->time_limit);
}

Rerun Lane::run(const Setting& setting, const Plan& plan) {
  set_up(setting, plan.initial);
  std::vector<Endpoint> endpoints = {{INADDR_LOOPBACK, sandbox_port}};
  for (const OpenHost& host : site_.open_hosts) endpoints.push_back(host.inside);
  PrivateNetwork network(std::move(endpoints));
  network_ = &network;
  const Descriptor output = memory_file();
  Session session(plan, *this, site_.upstreams, site_.secrets);
  const std::optional<int> status = run_agent(session, output);

  auto [findings, steps] = session.finish();
  Rerun rerun{begin_run(setting, plan), std::move(findings),
              site_.secrets.hidden(tail_of(output, output_bytes))};
  Run& run = rerun.run;
  conclude(run, rerun.findings, std::move(steps));
  run.info.exit_status = status.value_or(124);
  run.final.folders = capture();
  if (rerun.output.starts_with("bwrap: ")) {
    mark_broken(rerun, "the agent could not be started: " + excerpt(rerun.output, 300));
  } else if (status == killed_status && plan.recording->info.exit_status != killed_status) {
    mark_broken(rerun, "the agent was killed, perhaps for want of memory");
  } else if (run.info.ending == Ending::timed_out || run.info.ending == Ending::step_limit) {
    run.info.outcome = Outcome{.passed = false, .detail = run.info.problem};
  } else if (run.info.ending != Ending::exited) {
    run.info.outcome.reset();
  } else if (const auto problem = run_grader(run)) {
    mark_broken(rerun, *problem);
  }
  return rerun;
}

std::optional<std::string> Lane::run_grader(Run& run) {
  if (const auto& script = setting_->grader_script) {
    const auto content = [&](const Snapshot& in) {
      return read_snapshot_file(site_.store, in.folders.front(), script->first);
    };
    if (content(run.initial) == content(run.final)) {
      std::vector<Hash> folders = run.final.folders;
      folders.front() = edit_snapshot(site_.store, folders.front(), {{script->first, script->second}});
      environment_->restore(folders);
      fs::permissions(copies_.front() / script->first, fs::perms::owner_exec, fs::perm_options::add);
    }
  }
  const RunGrader in_lane = [&](const std::string& command, const std::string& transcript) {
    write_file(box_ / "transcript.json", transcript);
    ShellResult result = run_shell(command, transcript);
    fs::remove(box_ / "transcript.json");  // the next agent must not find it
    return result;
  };
  return grade(run, in_lane, site_.secrets);
}

std::optional<std::string> Lane::regrade(const Setting& setting, Run& run) {
  set_up(setting, run.final);
  run.launch.grade = setting.launch.grade;
  return run_grader(run);
}

}  // namespace elsewise
