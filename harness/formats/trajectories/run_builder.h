// Most logs are a list of messages, and a run is a list of calls. The builder turns one into the other as
// the messages stream by, and hands each step on as soon as nothing later can change it. Pairing a result
// with its call is the hard part: ids repeat, or are absent, and either half may be missing.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/formats/trajectories/fields.h"
#include "harness/run/run.h"

namespace elsewise {

/// The name of a tool step whose log shows a result and no call.
constexpr std::string_view observation_name = "observation";

struct CallCounts {
  int model_calls = 0;  // those that were answered
  int tool_calls = 0;
  int tool_results = 0;
};

/// A run whose steps have all been handed on.
struct BuiltRun {
  Run run;
  CallCounts counts;
  /// Set by a transcript that grows, so that a longer copy of it replaces a shorter one.
  std::string identity;
};

/// Where built steps go. Several runs may be open at once.
class RunSink {
 public:
  virtual ~RunSink() = default;
  int open() { return ++opened_; }
  virtual void add(int run, Step step) = 0;
  virtual void close(int run, BuiltRun built) = 0;

 private:
  int opened_ = 0;
};

/// What a log says about a call, beside what was said in it.
struct Occasion {
  int conversation = 0;
  std::string name;  // the step's; if empty, the builder's `model` or the name that the tool was asked for by
  Usage usage;
  std::int64_t time_ms = 0;
  std::int64_t duration_ms = 0;
  int number = 0;  // the step's place in the run, where the log's own order is another
};

struct ToolUse {
  ToolCall call;  // as much of it as the log repeats here
  std::optional<std::string> result;
  bool is_error = false;
  bool asked = true;  // false where the agent is known to have acted by itself
};

class RunBuilder {
 public:
  RunBuilder(RunSink& sink, std::string_view format);

  /// Adds a prompt, a model's reply or a tool's result, by its role.
  void add(Message message, const Occasion& occasion = {});
  /// Adds something that the next model call was shown, which is no call of this run whatever its role.
  void add_context(Message message, int conversation = 0);
  /// Adds another part of the conversation's last reply.
  void extend_reply(Message part, const Occasion& occasion);
  void add_failure(std::string why, const Occasion& occasion = {});
  void add_tool(ToolUse use, const Occasion& occasion = {});

  /// The conversation in which this call still waits for its result.
  [[nodiscard]] std::optional<int> awaiting(const ToolCall& call, std::optional<int> conversation) const;
  /// Keeps the calls that still wait from becoming steps.
  void forget_waiting_calls() { waiting_.clear(); }

  /// Ignores what is null, empty or not a single value.
  void tag(const std::string& name, JsonSpan value);
  void finish();

  Run run;            // readers fill in its tags, outcome and tools
  std::string model;  // of the calls that name none
  Usage total_usage;  // stands in where the calls have none
  std::string identity;

 private:
  struct Conversation {
    std::vector<Message> input;
    std::optional<Step> last_call;  // held back, since more of its reply may follow
  };

  Step new_step(StepKind kind, int conversation);
  void stamp(Step& step, const Occasion& occasion);
  Step& begin_model_call(const Occasion& occasion);
  [[nodiscard]] std::optional<std::size_t> find_waiting(const ToolCall& call,
                                                        std::optional<int> conversation) const;
  void hand_on(Step step);

  RunSink& sink_;
  int handle_;
  CallCounts counts_;
  std::map<int, Conversation> conversations_;
  std::deque<Step> waiting_;  // tool calls without a result yet
  int last_id_ = 0;
  std::int64_t clock_ = 0;
};

}  // namespace elsewise
