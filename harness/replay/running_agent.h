// An agent started in a room. Starting one can cost seconds, so an agent may offer to stay: it connects to
// ELSEWISE_WARM before its first call, and then runs once for each line that it is sent (see
// docs/sdk-protocol.md). It is kept only while each trial leaves nothing behind that a restore cannot undo.
//
// A shell waits behind the agent to run the grader in the same sandbox, so that the grader finds what the
// trial left anywhere in it, and the servers that it started.
#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/doors/doors.h"
#include "harness/replay/agent/leftovers.h"
#include "harness/replay/room.h"
#include "harness/replay/session/session.h"

namespace elsewise {

/// The file that a grader finds the transcript in, among those handed in.
inline constexpr const char* transcript_name = "transcript.json";

class RunningAgent {
 public:
  /// An empty command starts nothing but the shell that waits to grade. Given a socket, the command is a
  /// server that reads and writes it, and no grader follows.
  RunningAgent(Room& room, Snapshot initial, const std::vector<std::string>& command,
               std::optional<int> socket = {});

  /// True if it is waiting to run again, and the last trial left no process or scratch file behind.
  [[nodiscard]] bool can_run_again() const;
  [[nodiscard]] bool offered_to_stay() const { return offered_; }
  [[nodiscard]] bool starts_from(const Snapshot& initial) const { return initial == initial_; }
  /// Puts back what a trial has used up. The agent runs again once it is attended.
  void rewind();

  /// Leads the agent's calls to a session, which must outlive this and be stopped before it goes.
  class Attendance {
   public:
    /// Open hosts stay shut until `past_fork`.
    Attendance(RunningAgent& agent, Session& session, const std::function<bool()>& past_fork);
    Attendance(const Attendance&) = delete;
    Attendance& operator=(const Attendance&) = delete;
    ~Attendance();

   private:
    RunningAgent& agent_;
    std::optional<Server> open_hosts_;
  };

  /// The trial's exit status, or nothing if it is still running.
  std::optional<int> wait_for(std::chrono::milliseconds time, Session& session);

  /// Lets a warm agent go, waits for the agent to end, and starts the grader. `wait_for` then waits for that.
  void start_grader(Session& session, const char* input_name);
  /// The grader's output, with this status.
  [[nodiscard]] ShellResult grader_result(std::optional<int> status) const;

  [[nodiscard]] const Process& process() const { return *process_; }
  std::set<std::string> take_blocked();
  /// The end of what this trial printed.
  [[nodiscard]] std::string output() const;

 private:
  struct Warm {
    Descriptor line;
    std::vector<Hash> folders;  // as its start-up left them
    off_t input_offset = 0;
    Leftovers leftovers;
    bool waiting = false;
  };

  Descriptor add_grader(ProcessSpec& spec);
  void consider_offer(Session& session);

  Room& room_;
  const Setting& setting_;
  Snapshot initial_;
  std::string token_;
  PrivateNetwork network_;
  std::vector<Descriptor> listeners_;  // the model door's, then one for each open host
  Descriptor sdk_listener_;
  Descriptor warm_listener_;
  Descriptor input_;
  Descriptor output_;
  Descriptor shell_line_;  // gives the agent's status, and takes the word to grade
  bool shell_waits_ = false;
  Descriptor grader_output_;
  Descriptor grader_errors_;
  std::optional<Process> process_;
  bool offered_ = false;
  std::optional<Warm> warm_;
  std::optional<Doors> doors_;  // between sessions, only while it waits to run again
};

}  // namespace elsewise
