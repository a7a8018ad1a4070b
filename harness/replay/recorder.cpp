#include "harness/replay/recorder.h"

#include <algorithm>
#include <random>

#include "harness/doors/doors.h"
#include "harness/doors/model_proxy.h"
#include "harness/replay/agent/input_tap.h"
#include "harness/replay/agent/interrupt.h"
#include "harness/replay/environment.h"
#include "harness/replay/grader.h"
#include "harness/replay/launch.h"
#include "harness/replay/workspace_secrets.h"
#include "harness/run/run_store.h"
#include "support/error.h"

namespace elsewise {
namespace {

/// The user's own folders, which are only ever read.
class RealWorld final : public World {
 public:
  RealWorld(Store& store, const Launch& launch, const Secrets& secrets)
      : environment_(store, launch, launch.folders, secrets) {}

  std::vector<Hash> capture() override { return environment_.capture(); }
  void restore(const std::vector<Hash>& /*folders*/) override {
    throw std::logic_error("a recording restores nothing");
  }
  ToolValue run_tool(const std::string& /*command*/, const std::string& /*arguments*/) override {
    throw std::logic_error("a recording swaps no tool");
  }
  std::set<std::string> take_blocked() override { return {}; }

 private:
  Environment environment_;
};

std::vector<fs::path> checked_folders(const std::vector<fs::path>& typed) {
  std::vector<fs::path> folders;
  for (const fs::path& folder : typed) {
    if (!fs::is_directory(folder)) throw bad_input(folder.string() + " is not a folder");
    const fs::path real = fs::canonical(folder);
    if (std::ranges::any_of(folders, [&](const fs::path& other) {
          return is_within(real, other) || is_within(other, real);
        })) {
      throw bad_input(folder.string() + " overlaps another folder that is being recorded");
    }
    folders.push_back(real);
  }
  return folders;
}

Launch launch_of(const RecordOptions& options, const Variables& present, const Upstreams& upstreams,
                 const Secrets& secrets) {
  Launch launch{.folders = checked_folders(options.folders), .grade = secrets.hidden(options.grade)};
  if (!find_program(options.command.at(0), present, launch.folders.front())) {
    throw bad_input(
        "cannot run '" + options.command.front() + "': there is no such program, or it is not executable",
        "The agent starts in the workspace, " + launch.folders.front().string() + ".");
  }
  for (const std::string& word : options.command) launch.command.push_back(secrets.hidden(word));
  for (const fs::path& path : options.exclude) {
    const fs::path whole = (launch.folders.front() / path / "").lexically_normal().parent_path();
    if (!is_within(whole, launch.folders.front()))
      throw bad_input(path.string() + " is not in the workspace");
    launch.exclude.push_back(whole.lexically_relative(launch.folders.front()));
  }
  note_variables(launch, present, upstreams);
  launch.seal = seal_of(launch);
  return launch;
}

/// Runs the agent behind the doors, and returns its exit status.
int run_agent(const RecordOptions& options, Run& run, Session& session, const Upstreams& upstreams,
              const fs::path& scratch, std::optional<Process>& started) {
  using namespace std::chrono_literals;
  const std::string token = new_id() + new_id();
  Descriptor listener = listen_on_loopback(0);
  InputTap input;
  ProcessSpec spec{options.command, run.launch.folders.front(), present_variables(), input.descriptor(),
                   options.output};
  spec.variables["PWD"] = spec.folder;
  attach(spec, run.launch, upstreams, proxy_url(port_of(listener), token), scratch / "sdk");

  const Doors doors(session, std::move(listener), token, listen_on_path(scratch / "sdk"));
  Process& agent = started.emplace(spec);
  std::optional<int> status =
      supervise([&](auto time) { return agent.wait_for(time); }, session, options.time_limit);
  if (!status) {
    agent.interrupt();
    agent.wait_for(1s);
    started.reset();
  }
  run.launch.input = input.finish();
  return status.value_or(interrupted() ? 130 : 124);
}

}  // namespace

Run record(Store& store, const RecordOptions& options) {
  const Variables present = present_variables();
  Secrets secrets(present);
  learn_from_workspace(secrets, options.folders.at(0));
  learn_from_command(secrets, options.command);
  Upstreams upstreams(present, options.upstreams);
  upstreams.fall_back_on(dotenv_of(options.folders.front()));
  Run run{.info = {.id = new_id(),
                   .name = options.name,
                   .created_ms = now_ms(),
                   .tags = options.tags,
                   .seed = options.seed.value_or(std::random_device()())},
          .launch = launch_of(options, present, upstreams, secrets)};
  RealWorld world(store, run.launch, secrets);
  run.initial.folders = run.final.folders = world.capture();
  save_header(store, run);

  const auto keep = [&](const Step& step) {
    const std::string& route = step.http.route;
    if (!route.empty() && !run.launch.upstreams.contains(route)) {
      run.launch.upstreams[route] = upstreams.public_address(route);
      save_header(store, run);
    }
    save_step(store, run.info.id, step);
  };
  const Plan plan{.initial = run.initial,
                  .seed = run.info.seed,
                  .seeds_model = options.seed.has_value(),
                  .max_steps = options.max_steps};
  Session session(plan, world, upstreams, secrets, keep);
  const TemporaryFolder scratch;
  catch_interrupts();
  // What the agent leaves running lives until it has been graded.
  const Orphanage orphanage;
  std::optional<Process> agent;
  run.info.exit_status = run_agent(options, run, session, upstreams, scratch.path(), agent);
  conclude(run, session.finish());
  secrets.hide(run.launch.input);
  run.final.folders = world.capture();
  save_header(store, run);
  if (run.info.ending == Ending::interrupted) return run;

  const auto run_grader = [&](const std::string& transcript) {
    ProcessSpec spec{{"/bin/sh", "-c", options.grade}, run.launch.folders.front(), present};
    write_file(spec.variables["ELSEWISE_TRANSCRIPT"] = scratch.path() / "transcript.json", transcript);
    return run_to_end(std::move(spec), transcript);
  };
  if (const auto problem = grade(run, run_grader, secrets)) run.info.problem = *problem;
  save_header(store, run);
  return run;
}

}  // namespace elsewise
