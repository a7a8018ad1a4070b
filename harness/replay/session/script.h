#pragma once

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "harness/replay/plan.h"
#include "harness/replay/session/likeness.h"

namespace elsewise {

/// False for an aside, a call that got no answer, and a tool that runs inside the agent.
bool is_answered_by_us(const Step& step);

/// The recorded steps that are still to be served. A step is first taken, when the agent makes the call,
/// and then done, when it has been answered.
class Script {
 public:
  using Filter = std::function<bool(const Step&)>;
  using Compare = std::function<Likeness(const Step&)>;
  struct Match {
    const Step* step = nullptr;
    Likeness likeness;
  };

  explicit Script(const Plan& plan);

  /// Takes the earliest step that passes.
  const Step* take(const Filter& filter);
  /// Takes the nearest of the steps that pass and are the same call but for volatile text.
  std::optional<Match> take_similar(const Filter& filter, const Compare& compare);
  void done(const Step& step);
  /// A skipped tool makes none of the calls that it made when it was recorded.
  void waive_calls_inside(const Step& tool);
  /// Nothing more is served from the recording.
  void close() { waiting_.clear(); }

  [[nodiscard]] bool prefix_done() const { return owed_in_prefix_ == 0; }
  /// True if one of the next steps to be done passes.
  [[nodiscard]] bool owes(const Filter& filter) const;
  /// True for a reply whose tools run inside the agent and finish after the fork, beside the prefix and not
  /// around it. The restore would undo their work, so they must not start before it.
  [[nodiscard]] bool starts_tools_past_fork(const Step& reply) const;
  /// The first step that has not been done, or null.
  [[nodiscard]] const Step* first_owed() const;
  /// The earliest call that was answered before this one when recorded, and has not been yet, or null.
  [[nodiscard]] const Step* owed_before(const Step& step) const;
  /// A step after the fork that this call is, or null.
  [[nodiscard]] const Step* find_in_suffix(const Filter& filter, const Compare& compare) const;
  /// The step that a call which matched nothing was most likely meant to be, and how they differ.
  [[nodiscard]] std::optional<Match> nearest(const Filter& filter, const Compare& compare) const;

 private:
  const Plan& plan_;
  std::list<const Step*> waiting_;                       // in the order that they were made
  std::map<int, const Step*> owed_;                      // by number
  std::set<std::pair<std::int64_t, int>> answer_order_;  // the tick and number of those that we answer
  int owed_in_prefix_ = 0;
};

}  // namespace elsewise
