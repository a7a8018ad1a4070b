// A lane runs trials one after another in a room of its own.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/replay/grader.h"
#include "harness/replay/running_agent.h"
#include "harness/replay/supervision.h"

namespace elsewise {

struct Rerun {
  Run run;
  Findings findings;
  std::string output;           // the end of what the agent printed
  bool warmed_up = false;       // the agent was started for this trial, and stays for the next
  bool could_not_stay = false;  // it offered to, but left something behind

  /// Takes its outcome away, for a fault that is not the agent's.
  void mark_broken(std::string problem);
};

class Lane final : private World {
 public:
  explicit Lane(const Site& site) : room_(site) {}

  /// Runs the agent once and grades what it leaves. Stores snapshots, but no run.
  Rerun run(const Setting& setting, const Plan& plan);
  /// Grades a run's final snapshot. Returns why the grader broke, if it did.
  std::optional<std::string> regrade(const Setting& setting, Run& run);

 private:
  std::vector<Hash> capture() override { return room_.capture(); }
  void restore(const std::vector<Hash>& folders) override { room_.restore(folders, agent_->process()); }
  ToolValue run_tool(const std::string& command, const std::string& arguments) override;
  std::set<std::string> take_blocked() override;

  Rerun continue_log(const Setting& setting, const Plan& plan);
  std::optional<int> supervise_in(RunningAgent& process, Session& session, Seconds time_limit);
  /// The grader runs in the sandbox of the `ended` agent, or in a new one if that is null.
  void judge(Rerun& rerun, const Plan& plan, RunningAgent* ended);
  void bring_grader_files(const Run& run, const RunningAgent& host);
  std::optional<std::string> run_grader(Run& run, const Plan& plan, RunningAgent* ended);

  Room room_;
  std::optional<RunningAgent> agent_;
  RunningAgent* active_ = nullptr;  // the agent, or a grader beside it
};

}  // namespace elsewise
