// A lane runs trials one after another in its own copy of the workspace. The copy outlives the trial, so
// that setting up the next costs only what the last one changed.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/replay/agent/open_hosts.h"
#include "harness/replay/agent/sandbox.h"
#include "harness/replay/doorway.h"
#include "harness/replay/environment.h"
#include "harness/replay/grader.h"

namespace elsewise {

/// What all lanes share. It must outlive them.
struct Site {
  Store& store;
  Upstreams& upstreams;
  Secrets& secrets;
  const Sandbox* sandbox = nullptr;  // null runs trials without one
  std::vector<OpenHost> open_hosts;
};

/// A recording as it is to be rerun here.
struct Setting {
  Launch launch;
  std::vector<fs::path> originals;  // where the launch's folders are today
  std::vector<Mount> left_out;      // shown read-only, from the originals
  /// Today's grading script, used where a trial leaves that file as it found it.
  std::optional<std::pair<fs::path, std::string>> grader_script;
  Seconds time_limit{};
};

struct Rerun {
  Run run;
  Findings findings;
  std::string output;  // the end of what the agent printed
};

class Lane final : private World {
 public:
  explicit Lane(const Site& site);

  /// Starts the agent once and grades what it leaves. Stores snapshots, but no run.
  Rerun run(const Setting& setting, const Plan& plan);
  /// Grades a run's final snapshot. Returns why the grader broke, if it did.
  std::optional<std::string> regrade(const Setting& setting, Run& run);

 private:
  std::vector<Hash> capture() override { return environment_->capture(); }
  void restore(const std::vector<Hash>& folders) override;
  ToolValue run_tool(const std::string& command, const std::string& arguments) override;
  std::set<std::string> take_blocked() override;

  void set_up(const Setting& setting, const Snapshot& snapshot);
  [[nodiscard]] ProcessSpec spec_for(std::vector<std::string> command) const;
  [[nodiscard]] ProcessSpec confined(ProcessSpec spec, const PrivateNetwork& network) const;
  [[nodiscard]] ShellResult run_shell(const std::string& command, const std::string& input) const;
  std::optional<int> run_agent(Session& session, const Descriptor& output);
  std::optional<std::string> run_grader(Run& run);

  const Site& site_;
  TemporaryFolder root_;
  fs::path box_;  // what the harness hands in: the SDK's socket, the transcript
  const Setting* setting_ = nullptr;
  std::vector<fs::path> copies_;
  std::optional<Environment> environment_;
  // While an agent runs.
  Process* agent_ = nullptr;
  PrivateNetwork* network_ = nullptr;
};

}  // namespace elsewise
