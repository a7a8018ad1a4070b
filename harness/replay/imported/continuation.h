// An imported run has no agent to start again, so the harness plays the agent: it sends the log's
// conversation up to the fork to the model, and passes the model's calls to an MCP server if there is one.
// It is an ordinary client of a Session, so seeds, shared answers, retries and budgets work as in any
// trial. Every tool result comes from the log, the change or the server; none is ever made up.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "harness/replay/imported/log_prefix.h"
#include "harness/replay/imported/log_setting.h"
#include "harness/replay/imported/tool_server.h"
#include "harness/replay/session/session.h"

namespace elsewise {

class Continuation {
 public:
  /// Refuses a change that could not be carried out faithfully.
  Continuation(const Plan& plan, const LogSetting& setting, bool has_server);

  /// The plan for the session, to which the fork is the start.
  [[nodiscard]] const Plan& live_plan() const { return live_plan_; }
  /// The session must report each new step here.
  void hear(const Step& step);

  /// Plays the agent to its end. `server_socket` is -1 where there is no server.
  void run(Session& session, int server_socket);
  [[nodiscard]] bool past_fork() const { return past_fork_; }

  /// Makes what the session saw follow on from the log's prefix.
  void attach(SessionEnd& end, const std::string& server_errors) const;

 private:
  void repeat_logged_calls(ToolServer& server);
  void converse(Session& session, ToolServer* server);
  void answer(Session& session, ToolServer* server, const ToolCall& call, const Step* logged);
  void ask_model(Session& session, const std::string& tools);

  const Plan& plan_;
  Plan live_plan_;
  LogPrefix prefix_;
  std::string model_;
  std::string tools_;
  bool has_server_;

  std::atomic<std::thread::id> player_;
  std::atomic<bool> past_fork_ = false;
  std::vector<Message> messages_;
  std::optional<Step> heard_;
  std::map<int, ToolValue> other_answers_;
  std::string problem_;
};

/// What a grader of the next reply reads: {"text", "tool_calls"}.
std::string last_reply_json(const Run& run);

}  // namespace elsewise
