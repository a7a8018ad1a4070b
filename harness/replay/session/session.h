// The one decision. Every call at every door comes here and is answered from the recording, with a
// substitution, or live. A session follows one start of the agent: it serves the plan's prefix in whatever
// order the agent asks and in the order that it was answered, puts the environment back once the whole prefix
// has been served, and only then lets anything else through. model_calls.cpp and tool_calls.cpp hold the two
// kinds of call.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "harness/doors/harness.h"
#include "harness/replay/session/dice.h"
#include "harness/replay/session/journal.h"
#include "harness/replay/session/relay.h"
#include "harness/replay/session/script.h"

namespace elsewise {

/// What a session needs of the place where the agent runs.
class World {
 public:
  virtual ~World() = default;
  virtual std::vector<Hash> capture() = 0;
  virtual void restore(const std::vector<Hash>& folders) = 0;
  /// Runs a command in a tool's place.
  virtual ToolValue run_tool(const std::string& command, const std::string& arguments) = 0;
  /// The hosts that the agent has tried in vain since the last call.
  virtual std::set<std::string> take_blocked() = 0;
};

/// What a session saw beside its steps. Steps are named by their numbers in the recording.
struct Findings {
  int diverged_at = 0;
  std::map<int, std::string> drift;        // requests in which only volatile text moved, as diffs
  std::map<int, ToolValue> other_answers;  // tools that ran again and answered differently
  std::map<std::string, std::set<std::string>> blocked;  // hosts tried in vain, and the tools that tried
  std::map<std::string, std::string> blocked_live;       // those that a live tool call tried, and that tool
  int shared_answers = 0;                                // taken from the other arm
  bool dropped_thinking = false;
};

/// All that a session leaves.
struct SessionEnd {
  Ending ending = Ending::exited;
  std::string problem;
  std::optional<Outcome> outcome;  // as an SDK declared it
  std::string state;
  int live_calls = 0;
  std::vector<Step> new_steps;
  Findings findings;
};

class Session final : public Harness {
 public:
  /// `keep` is given each new step before the agent is given its answer.
  Session(const Plan& plan, World& world, Upstreams& upstreams, Secrets& secrets,
          std::function<void(const Step&)> keep = {});

  void call_model(const std::string& route, HttpRequest request, HttpReply& reply) override;
  ToolVerdict begin_tool(ToolRequest request, const OnHold& on_hold) override;
  ToolVerdict end_tool(int call, ToolValue value, const OnHold& on_hold) override;
  void declare_state(std::string state) override;
  void declare_outcome(Outcome outcome) override;
  void abort(const std::string& reason) override;
  std::uint64_t draw(const std::string& purpose, int call) override;
  double read_clock(int call) override;

  [[nodiscard]] bool past_fork() const { return past_fork_; }
  [[nodiscard]] bool has_begun() const { return begun_; }
  [[nodiscard]] bool stopped() const { return stopped_; }
  /// Ends the session, if it has not ended, and releases every waiting call.
  void stop(Ending ending, const std::string& problem = {});
  /// Once the doors are shut. Throws what stopped the harness itself.
  SessionEnd finish();

 private:
  using Lock = std::unique_lock<std::mutex>;
  struct Reported {
    Ask ask;
    Message result;
  };
  struct RunningTool {
    Step step;
    const Step* recorded = nullptr;
    const Edit* edit = nullptr;
  };

  /// Runs `work` under the lock. An error that it throws stops the session.
  template <class Work>
  auto locked(Work work) {
    Lock lock(mutex_);
    begun_ = true;
    try {
      check_running();
      return work(lock);
    } catch (const std::exception& error) {
      if (!lock.owns_lock()) lock.lock();
      if (!stopped_) fatal_ = std::current_exception();
      halt(Ending::broken, error.what());
    }
  }

  // session.cpp
  void check_running() const;
  void end(Ending ending, const std::string& problem);
  [[noreturn]] void halt(Ending ending, const std::string& problem);
  [[noreturn]] void diverge(const std::string& call, const std::optional<Script::Match>& nearest);
  bool await_fork(Lock& lock);
  void await_turn(Lock& lock, const Step& recorded);
  void admit_live(Lock& lock, const std::string& call, const Script::Filter& filter,
                  const Script::Compare& compare);
  const Step* take_similar(const Script::Filter& filter, const Script::Compare& compare);
  void serve(const Step& recorded);
  void open_fork();
  void commit(Step step);
  void keep_reading(std::optional<Step> aside);
  Snapshot capture();
  /// Lays the attempts since the last look at this tool's door, or at nobody's.
  void note_blocked(const Step* tool = nullptr);
  [[nodiscard]] const Edit* edit_for(const Step& step) const;

  // answer_order.cpp
  void keep_answer_order(Lock& lock, const Step& recorded, const OnHold& on_hold);
  bool await_earlier_answers(Lock& lock, const Step& recorded);

  // model_calls.cpp
  void decide_model_call(Lock& lock, Incoming& incoming, HttpReply& reply);
  const Step* take_exact(Incoming& incoming);
  [[nodiscard]] const Step* recorded_opening(const Incoming& incoming, const BodyPieces& pieces) const;
  Step open_model_step(const Incoming& incoming, const BodyPieces& pieces, const LastTurn& turn,
                       const Step* previous);
  void answer_from(Lock& lock, const Step& step, HttpReply& reply);

  // live_calls.cpp
  void call_live(Lock& lock, const Incoming& incoming, const BodyPieces& pieces, Step step,
                 std::uint64_t seed, HttpReply& reply);
  ModelRequest outgoing(const Incoming& incoming, const BodyPieces& pieces, int conversation);
  [[nodiscard]] const Step* echo_of(const std::string& draw) const;
  void commit_answer(Step step, const Relayed& relayed, std::uint64_t seed);
  void break_unless_expected(const Relayed& relayed);

  // tool_calls.cpp
  std::vector<Reported> serve_reported(Lock& lock, const LastTurn& turn, int conversation);
  void record_reported(const std::vector<Reported>& reported);
  ToolVerdict begin_recorded_tool(Lock& lock, const Step& recorded, Effects effects, const OnHold& on_hold);
  ToolVerdict begin_live_tool(const ToolRequest& request, const Step* enclosing);
  [[nodiscard]] std::optional<ToolValue> constant_answer(const ToolRequest& request) const;
  bool catch_up(const Step& served);
  ToolVerdict end_recorded_tool(const Step& recorded, const ToolValue* own);
  ToolVerdict end_live_tool(Step step, const Edit* edit, ToolValue value);
  ToolValue substitute(Step& step, const Edit& edit, const ToolValue& own);
  void link_early_tools(const Step& model);

  const Plan& plan_;
  World& world_;
  Upstreams& upstreams_;
  Secrets& secrets_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> past_fork_;
  std::atomic<bool> begun_ = false;
  std::atomic<bool> stopped_ = false;
  std::exception_ptr fatal_;
  SessionEnd end_;
  Findings& findings_ = end_.findings;

  Script script_;
  Journal journal_;
  Dice dice_;
  Pins pins_;
  Snapshot latest_;  // the environment as last captured or restored
  int served_ = 0;
  bool keeps_order_ = true;
  const Step* last_answered_ = nullptr;
  std::chrono::steady_clock::time_point last_answered_at_;
  int unanswered_ = 0;
  bool change_delivered_ = false;
  bool instructions_differ_ = false;
  bool owes_restore_ = false;                 // a skipped tool's side effects have not been applied yet
  const Step* newest_tool_ = nullptr;         // of those served, the last to end when it was recorded
  std::map<int, std::size_t> items_at_fork_;  // how long each conversation was at its first live call
  int blocked_batch_ = 0;
  std::set<std::string> blocked_in_batch_;
  std::map<int, RunningTool> running_;
  std::vector<int> batch_;    // answered tool steps whose siblings are still running
  std::vector<int> unasked_;  // answered tool steps that a reply still streaming may turn out to ask for
  std::map<int, std::uint64_t> failed_;  // model steps that the agent may retry, with their seeds
  std::map<const Step*, int> retries_;   // recorded failures, and how many more times the agent asked
};

}  // namespace elsewise
