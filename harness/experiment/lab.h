// The lab runs trials for every kind of experiment. It checks that a fork can be reproduced before any
// model is called, retries what the provider broke, stores each trial, and finds stored ones again.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "harness/experiment/rehearsal.h"
#include "harness/experiment/subject.h"
#include "harness/replay/seeds.h"
#include "support/error.h"

namespace elsewise {

class Executor;
struct Shipped;

/// The refusal of a fork at which the agent no longer arrives.
struct Unreproducible : Error {
  explicit Unreproducible(const Error& refusal) : Error(refusal) {}
};

struct LabOptions {
  bool sandbox = true;
  std::vector<std::string> upstreams;
  std::vector<std::string> open_hosts;
  std::vector<std::string> noisy;  // tools and files that the user knows to vary
  Allowance allowance;
  bool reuse_trials = true;
  bool shortcuts = true;  // keep workspace copies, and agents that offer to stay, from one trial to the next
  /// Goes on where a tool after the fork steadily answers otherwise than it did. To `blame` that tool is a
  /// suspect, and to a scenario it is today's code; any other experiment would measure another world.
  bool allow_changed_tools = false;
  std::shared_ptr<Executor> executor;  // runs the trials on other machines, if set
};

struct TrialSpec {
  int at = 0;  // the last step that is kept; 0 keeps none
  Intervention intervention;
  std::uint64_t seed = 0;
  Randomness randomness = Randomness::paired;
  RunKind kind = RunKind::trial;
  std::string name;
};

struct Trial {
  RunInfo info;  // has no outcome if the trial broke, and `problem` then says why
  bool reused = false;
  std::string output;  // the end of what the agent printed

  [[nodiscard]] bool broken() const { return !info.outcome; }
  /// True if the agent ran to its end or its limit, whether or not there is a grader.
  [[nodiscard]] bool finished() const { return !broken() || info.ending == Ending::exited; }
  /// True if the user interrupted it or the budget ran out: it is no result at all.
  [[nodiscard]] bool abandoned() const { return info.ending == Ending::interrupted; }
};

/// What the trials so far have shown about the conditions that they ran in.
struct LabNotes {
  int trials = 0;
  int reused_trials = 0;
  std::int64_t reused_calls = 0;
  int shared_answers = 0;
  int stopped_by_limits = 0;
  int restarts = 0;  // of an agent that offered to stay
  bool dropped_thinking = false;
  std::set<std::string> noisy;
  std::set<std::string> changed;  // tools that steadily answer otherwise than they did
  std::set<std::string> changed_variables;
  std::set<std::string> blocked_hosts;
  std::map<int, std::string> drift;
};

/// Thread-safe: each thread that runs a trial gets a lane of its own.
class Lab {
 public:
  Lab(Store& store, LabOptions options);

  /// The subject lives as long as the lab. A grader given now is first tried on the recorded final snapshot.
  const Subject& prepare(Run run, const SubjectOptions& options);
  /// Takes a subject that another machine's lab prepared.
  const Subject& adopt(Subject subject);
  /// Refuses unless the subject's trials will have outcomes.
  static void require_outcome(const Subject& subject);

  Rehearsal replay(const Subject& subject);
  /// The null fork, run once for each fork point. Refuses if it is not the recorded run. `run` calls it.
  const Rehearsal& check_fork(const Subject& subject, int at);
  /// Where `other_arm` made the same request under the same seed, its answer is used instead of a call.
  Trial run(const Subject& subject, const TrialSpec& spec, const Trial* other_arm = nullptr);
  /// The part of `run` that a worker does for a driver: runs the trial here, and stores it.
  Rerun carry_out(const Subject& subject, const TrialSpec& spec, const Trial* other_arm);

  Store& store() { return site_.store; }
  [[nodiscard]] const LabOptions& options() const { return options_; }
  [[nodiscard]] LabNotes notes() const;
  [[nodiscard]] Spending spent() { return upstreams_.meter().spent(); }

 private:
  struct Check {
    std::mutex mutex;
    std::optional<Rehearsal> rehearsal;
  };

  /// A trial whose fork has been checked.
  struct Prepared {
    const Subject& subject;
    const TrialSpec& spec;
    Plan plan;
    std::string key;
    const Rehearsal& rehearsal;
  };

  template <class Work>
  auto in_lane(Work work);
  const Subject& prepare_log(Run run, const SubjectOptions& options);
  Rehearsal rehearse_plan(const Subject& subject, const Plan& plan);
  Prepared prepare_trial(const Subject& subject, const TrialSpec& spec);
  std::string key_for(const Subject& subject, const TrialSpec& spec, const Plan& plan);

  Rerun attempt(const Subject& subject, Plan plan, const Rehearsal& rehearsal);
  Rerun run_here(Prepared trial, const Trial* other_arm);
  Rerun delegate(const Prepared& trial, const Trial* other_arm);
  void note(const Rerun& rerun);

  LabOptions options_;
  Secrets secrets_;
  Upstreams upstreams_;
  std::optional<Sandbox> sandbox_;
  Site site_;

  mutable std::mutex mutex_;
  std::list<Subject> subjects_;
  std::map<fs::path, Hash> log_workspaces_;  // captured once for all imported runs
  std::map<std::pair<const Subject*, int>, Check> checks_;
  std::map<const Subject*, std::shared_ptr<const Shipped>> shipped_;
  std::vector<std::unique_ptr<Lane>> idle_lanes_;
  LabNotes notes_;
  int broken_in_a_row_ = 0;
};

}  // namespace elsewise
