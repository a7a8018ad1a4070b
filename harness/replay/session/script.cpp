#include "harness/replay/session/script.h"

#include <algorithm>
#include <set>

#include "harness/replay/session/dice.h"

namespace elsewise {
namespace {

/// No agent has more calls in flight, so a call is never further than this from the front of the script.
constexpr int max_candidates = 256;

}  // namespace

bool is_answered_by_us(const Step& step) {
  return step.number > 0 && step.http.answer.status != 0 &&
         (step.kind == StepKind::model || step.door != Door::proxy);
}

Script::Script(const Plan& plan) : plan_(plan) {
  if (plan.recording == nullptr) return;
  for (const Step& recorded : plan.recording->steps) {
    const bool in_prefix = recorded.ended <= plan.fork_tick;
    if (!in_prefix && !plan.recorded_suffix) continue;
    const Step& step = plan.served(recorded);
    if (!is_reading(step)) waiting_.push_back(&step);
    if (step.number == 0 || step.http.answer.status == 0) continue;
    owed_[step.number] = &step;
    if (is_answered_by_us(step)) answer_order_.emplace(step.ended, step.number);
    owed_in_prefix_ += in_prefix ? 1 : 0;
  }
  waiting_.sort([](const Step* a, const Step* b) { return a->began < b->began; });
}

const Step* Script::take(const Filter& filter) {
  const auto found = std::ranges::find_if(waiting_, [&](const Step* step) { return filter(*step); });
  if (found == waiting_.end()) return nullptr;
  const Step* step = *found;
  waiting_.erase(found);
  return step;
}

std::optional<Script::Match> Script::take_similar(const Filter& filter, const Compare& compare) {
  std::optional<Match> best;
  int tried = 0;
  for (const Step* step : waiting_) {
    // A call made only after the best one was answered cannot be the one that is being made now.
    if (best && (best->likeness.distance == 0 || step->began > best->step->ended)) break;
    if (!filter(*step)) continue;
    Likeness likeness = compare(*step);
    if (!likeness.mismatch && (!best || likeness.distance < best->likeness.distance))
      best = Match{step, std::move(likeness)};
    if (++tried == max_candidates) break;
  }
  if (best) take([&](const Step& step) { return &step == best->step; });
  return best;
}

void Script::done(const Step& step) {
  answer_order_.erase({step.ended, step.number});
  if (owed_.erase(step.number) > 0 && step.ended <= plan_.fork_tick) --owed_in_prefix_;
}

void Script::waive_calls_inside(const Step& tool) {
  for (const Step* step : waiting_) {
    if (step->began > tool.ended) break;
    if (step->began > tool.began && step->ended < tool.ended && !are_siblings(*step, tool)) done(*step);
  }
}

bool Script::owes(const Filter& filter) const {
  int looked = 0;
  for (auto other = owed_.begin(); other != owed_.end() && looked++ < max_candidates; ++other) {
    if (filter(*other->second)) return true;
  }
  return false;
}

bool Script::starts_tools_past_fork(const Step& reply) const {
  if (reply.reply.calls.empty() || plan_.fork_tick == Plan::never) return false;
  bool past_fork = false;
  std::set<int> older;
  for (const Step& step : plan_.recording->steps) {
    const bool in_prefix = step.ended <= plan_.fork_tick;
    if (step.kind == StepKind::model && step.began < reply.ended) older.insert(step.conversation);
    // The prefix may need this reply: for one of its calls, or for a sub-agent that one of them opens.
    if (in_prefix && (step.asked_by == reply.id ||
                      (step.began > reply.ended && step.asked_by == 0 &&
                       (step.kind != StepKind::model || !older.contains(step.conversation))))) {
      return false;
    }
    past_fork |= step.asked_by == reply.id && step.door == Door::proxy;
  }
  return past_fork;
}

const Step* Script::first_owed() const { return owed_.empty() ? nullptr : owed_.begin()->second; }

const Step* Script::owed_before(const Step& step) const {
  const auto first = answer_order_.begin();
  return first != answer_order_.end() && first->first < step.ended ? owed_.at(first->second) : nullptr;
}

const Step* Script::find_in_suffix(const Filter& filter, const Compare& compare) const {
  const auto& steps = plan_.recording->steps;
  const auto found = std::ranges::find_if(steps, [&](const Step& step) {
    return step.ended > plan_.fork_tick && filter(step) && !compare(step).mismatch;
  });
  return found == steps.end() ? nullptr : &*found;
}

std::optional<Script::Match> Script::nearest(const Filter& filter, const Compare& compare) const {
  std::optional<Match> best;
  const Step* expected = first_owed();
  for (const Step* step : waiting_) {
    if (expected != nullptr && step->began > expected->ended) break;
    if (!filter(*step)) continue;
    Likeness likeness = compare(*step);
    if (!best || likeness.equal_items > best->likeness.equal_items) best = Match{step, std::move(likeness)};
  }
  return best;
}

}  // namespace elsewise
