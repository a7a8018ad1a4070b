// The run so far: its answered steps, its conversations, and the tool calls that a model has asked for and
// no door has yet shown. A call is taken off that list by whichever door sees it first, which is how doors
// combine without counting it twice.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "harness/replay/plan.h"
#include "harness/replay/session/incoming.h"

namespace elsewise {

struct Ask {
  int step = 0;
  int index = 0;
  int conversation = 0;
  std::int64_t tick = 0;
  ToolCall call;

  /// Marks a tool step as this call.
  void link(Step& tool) const;
};

class Journal {
 public:
  /// `keep` is given each new step as soon as it is answered, and again if it changes.
  Journal(const Plan& plan, std::function<void(const Step&)> keep);

  /// A step with a fresh id that begins now.
  Step open(StepKind kind, Door door);
  /// Readings are even, which leaves room for a call that is known only to have come just after another.
  std::int64_t tick() { return ticks_ += 2; }
  void add_new(Step step);
  void add_served(const Step& step);

  [[nodiscard]] const Step& at(int id) const { return *steps_.at(id); }
  [[nodiscard]] int numbered_count() const { return numbered_; }
  /// Which call of its kind this one is, for a Selector, counting siblings in the order asked for.
  [[nodiscard]] int occurrence_of(const Step& step) const;
  [[nodiscard]] std::optional<EarlierCall> recall(std::string_view id) const;
  std::vector<Step> take_new_steps();

  /// The last model step of the conversation that a request goes on with, or null if it opens one.
  [[nodiscard]] const Step* continued_by(const BodyPieces& pieces, const LastTurn& turn) const;
  [[nodiscard]] bool has_conversation(int number) const { return conversations_.contains(number); }
  /// Takes the number of the recorded conversation that this step opened, or else the lowest that is free.
  int new_conversation(const Step* recorded);

  /// Takes the call that an SDK or MCP call is, if a model asked for it.
  std::optional<Ask> claim_call(const std::string& name, const std::string& arguments);
  /// Takes the call that a result in this conversation's request answers.
  std::optional<Ask> claim_result(const Message& result, const LastTurn& turn, int conversation);
  void forget_asks(const std::function<bool(const Ask&)>& which) { std::erase_if(asks_, which); }

 private:
  void add(const Step& step);
  std::optional<Ask> claim(const std::function<bool(const Ask&)>& fits);

  std::function<void(const Step&)> keep_;
  std::map<int, const Step*> steps_;
  std::map<int, Step> new_steps_;
  std::vector<int> heads_;  // the last model step of each recent conversation, oldest first
  std::vector<Ask> asks_;
  int last_id_ = 0;
  int numbered_ = 0;
  std::map<std::string, int> calls_;  // by `counted_as`
  std::set<int> conversations_;
  int lowest_free_ = 0;
  std::int64_t ticks_ = 0;
};

}  // namespace elsewise
