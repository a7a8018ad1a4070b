#include "harness/replay/session/session.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/replay/session/volatile_text.h"
#include "harness/run/run_store.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr std::chrono::seconds min_wait_for_fork{10};

std::string call_of(const Step& step) {
  if (step.kind == StepKind::model) return "a model call";
  return fmt::format("a call of {} {}", step.name, excerpt(step.arguments, 100));
}

}  // namespace

Session::Session(const Plan& plan, World& world, Upstreams& upstreams, Secrets& secrets,
                 std::function<void(const Step&)> keep)
    : plan_(plan),
      world_(world),
      upstreams_(upstreams),
      secrets_(secrets),
      past_fork_(plan.fork_tick == 0),
      script_(plan),
      journal_(plan, std::move(keep)),
      dice_(plan),
      latest_(plan.initial) {}

void Session::check_running() const {
  if (stopped_) throw refusal(end_.problem.empty() ? "the run is over" : end_.problem);
}

void Session::end(Ending ending, const std::string& problem) {
  if (stopped_.exchange(true)) return;
  end_.ending = ending;
  end_.problem = problem;
  changed_.notify_all();
}

void Session::stop(Ending ending, const std::string& problem) {
  const Lock lock(mutex_);
  end(ending, problem);
}

void Session::halt(Ending ending, const std::string& problem) {
  end(ending, problem);
  throw refusal(end_.problem);
}

void Session::diverge(const std::string& call, const std::optional<Script::Match>& nearest) {
  check_running();
  const Step* expected = script_.first_owed();
  if (nearest && nearest->step->number > 0) expected = nearest->step;
  findings_.diverged_at = expected != nullptr ? expected->number : step_count(*plan_.recording) + 1;
  if (nearest && nearest->likeness.mismatch) {
    halt(Ending::diverged,
         fmt::format("{} differs from the recorded one\n{}", call, *nearest->likeness.mismatch));
  }
  halt(Ending::diverged, fmt::format("the agent made {}, where the recording {}", call,
                                     expected != nullptr ? "has " + call_of(*expected) : "ends"));
}

/// False if the prefix makes no progress: the agent is waiting for this call before it makes the rest.
bool Session::await_fork(Lock& lock) {
  std::chrono::milliseconds patience = min_wait_for_fork;
  for (const Step& step : plan_.recording->steps) {
    if (step.kind == StepKind::tool)
      patience = std::max(patience, std::chrono::milliseconds(3 * step.duration_ms));
  }
  for (int seen = -1; !past_fork_ && std::exchange(seen, served_) != served_;) {
    changed_.wait_for(lock, patience, [&] { return past_fork_ || stopped_; });
    check_running();
  }
  return past_fork_;
}

void Session::await_turn(Lock& lock, const Step& recorded) {
  const bool encloses_fork =
      plan_.forks_inside_tool && recorded.kind == StepKind::tool && recorded.began < plan_.fork_tick;
  if (past_fork_ || recorded.ended <= plan_.fork_tick || encloses_fork) return;
  if (!await_fork(lock)) diverge(call_of(recorded), std::nullopt);
}

/// Returns once a call that the script does not have may go live, and stops the run if it may not.
void Session::admit_live(Lock& lock, const std::string& call, const Script::Filter& filter,
                         const Script::Compare& compare) {
  // Before the fork, such a call is in order only if it has overtaken the rest of the prefix.
  const bool admitted =
      !plan_.recorded_suffix &&
      (past_fork_ ||
       ((change_delivered_ || script_.find_in_suffix(filter, compare) != nullptr) && await_fork(lock)));
  if (!admitted) diverge(call, script_.nearest(filter, compare));
  if (plan_.max_steps > 0 && journal_.numbered_count() >= plan_.max_steps) {
    halt(Ending::step_limit, "the run reached its limit of " + counted(plan_.max_steps, "step"));
  }
}

const Step* Session::take_similar(const Script::Filter& filter, const Script::Compare& compare) {
  const std::optional<Script::Match> match = script_.take_similar(filter, compare);
  if (!match) return nullptr;
  instructions_differ_ |= match->likeness.instructions_differ;
  for (const auto& [sent, recorded] : match->likeness.drifted) {
    findings_.drift.try_emplace(match->step->number, first_difference(recorded, sent));
    // Today's code may have changed a date on purpose.
    instructions_differ_ |= plan_.todays_instructions;
    if (match->step->kind == StepKind::model && !plan_.todays_instructions) pins_.pin_piece(sent, recorded);
  }
  return match->step;
}

/// Counts a recorded step as answered. The last one of the prefix brings the environment to the fork.
void Session::serve(const Step& recorded) {
  ++served_;
  journal_.add_served(recorded);
  script_.done(recorded);
  changed_.notify_all();
  change_delivered_ |= plan_.changed.contains(recorded.id);
  if (recorded.resets) world_.restore(recorded.after.folders);
  if (!past_fork_ && plan_.fork_tick != Plan::never && script_.prefix_done()) open_fork();
  if (!is_answered_by_us(recorded)) return;
  last_answered_ = &recorded;
  last_answered_at_ = std::chrono::steady_clock::now();
}

void Session::open_fork() {
  world_.restore(plan_.at_fork.folders);
  note_blocked();
  latest_ = plan_.at_fork;
  if (!plan_.recorded_suffix) script_.close();
  past_fork_ = true;
}

void Session::commit(Step step) {
  if (step.ended == 0) step.ended = journal_.tick();
  step.duration_ms = now_ms() - step.time_ms;
  journal_.add_new(std::move(step));
}

Snapshot Session::capture() { return latest_ = {world_.capture(), end_.state}; }

void Session::note_blocked(const Step* tool) {
  if (tool == nullptr && !running_.empty()) return;
  // Calls of one batch cannot be told apart, so each answers for all that the batch tried.
  if (tool == nullptr || tool->asked_by == 0 ||
      std::exchange(blocked_batch_, tool->asked_by) != tool->asked_by) {
    blocked_in_batch_.clear();
  }
  blocked_in_batch_.merge(world_.take_blocked());
  for (const std::string& host : blocked_in_batch_) {
    std::set<std::string>& tools = findings_.blocked[host];
    if (tool == nullptr) continue;
    tools.insert(tool->name);
    if (past_fork_ && tool->source != Source::substituted)
      findings_.blocked_live.try_emplace(host, tool->name);
  }
}

const Edit* Session::edit_for(const Step& step) const {
  for (const Edit& edit : plan_.intervention.edits) {
    if (!edit.target.covers(step)) continue;
    const int occurrence = journal_.occurrence_of(step);
    if (occurrence == edit.target.occurrence || (edit.every_call && occurrence > edit.target.occurrence))
      return &edit;
  }
  return nullptr;
}

void Session::abort(const std::string& reason) {
  if (plan_.recording == nullptr) return;  // a recording keeps whatever happens
  locked([&](Lock&) { halt(Ending::broken, secrets_.hidden(reason)); });
}

void Session::declare_state(std::string state) {
  locked([&](Lock&) { end_.state = secrets_.hidden(std::move(state)); });
}

void Session::declare_outcome(Outcome outcome) {
  locked([&](Lock&) { end_.outcome = std::move(outcome); });
}

void Session::keep_reading(std::optional<Step> aside) {
  if (!aside) return;
  const Step opened = journal_.open(StepKind::aside, Door::sdk);
  std::tie(aside->id, aside->began, aside->time_ms) = std::tie(opened.id, opened.began, opened.time_ms);
  commit(std::move(*aside));
}

std::uint64_t Session::draw(const std::string& purpose, int call) {
  return locked([&](Lock&) {
    auto [value, aside] = dice_.draw(secrets_.hidden(purpose), call);
    keep_reading(std::move(aside));
    return value;
  });
}

double Session::read_clock(int call) {
  return locked([&](Lock&) {
    auto [value, aside] = dice_.read_clock(call);
    keep_reading(std::move(aside));
    return value;
  });
}

SessionEnd Session::finish() {
  if (fatal_) std::rethrow_exception(fatal_);
  note_blocked();
  if (const Step* owed = script_.first_owed(); owed != nullptr && end_.ending == Ending::exited) {
    end_.ending = Ending::diverged;
    findings_.diverged_at = owed->number;
    end_.problem = "the agent ended, where the recording has " + call_of(*owed);
  }
  end_.new_steps = journal_.take_new_steps();
  return std::move(end_);
}

}  // namespace elsewise
