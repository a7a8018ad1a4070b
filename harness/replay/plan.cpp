#include "harness/replay/plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "snapshots/snapshot.h"
#include "support/error.h"

namespace elsewise {
namespace {

/// The numbered step that was answered last by this tick, or null.
const Step* last_step_by(const Run& run, std::int64_t tick) {
  const Step* last = nullptr;
  for (const Step& step : run.steps) {
    if (step.number > 0 && step.ended <= tick && (last == nullptr || step.ended > last->ended)) last = &step;
  }
  return last;
}

/// When `step` had been answered, and with it the siblings that overlapped it or were asked for before it.
std::int64_t batch_end(const Run& run, const Step& step) {
  std::int64_t end = step.ended;
  for (std::int64_t before = 0; std::exchange(before, end) != end;) {
    for (const Step& other : run.steps) {
      if (are_siblings(step, other) && (other.began < end || other.number < step.number))
        end = std::max(end, other.ended);
    }
  }
  return end;
}

bool is_at(const Run& run, const Edit& edit, const Step& step) {
  return edit.target.covers(step) && edit.target == selector_of(run, step);
}

/// True if the step at the fork must itself be made again, rather than kept.
bool redoes(const Run& run, const Step& step, const Intervention& intervention) {
  const bool bypassed = std::ranges::any_of(
      intervention.edits, [&](const Edit& edit) { return edit.bypasses_tool() && is_at(run, edit, step); });
  if (bypassed && !ran_alone(run, step)) {
    throw refusal(
        fmt::format("step {} ran beside other calls, so its side effects cannot be told from theirs",
                    step.number),
        "Change its result alone, which keeps the side effects.");
  }
  return bypassed || intervention.resample;
}

/// Applies the edits that aim at the prefix. Only the fork's own batch may be edited: any later recorded
/// answer would answer a request that the change has altered.
void edit_prefix(Plan& plan, const Step* fork_step) {
  const Run& run = *plan.recording;
  for (const Edit& edit : plan.intervention.edits) {
    int occurrence = 0;
    for (const Step& step : run.steps) {
      if (!edit.target.covers(step) || step.ended > plan.fork_tick) continue;
      ++occurrence;
      if (edit.every_call ? occurrence < edit.target.occurrence : occurrence != edit.target.occurrence)
        continue;
      if (step.id != fork_step->id &&
          !(are_siblings(step, *fork_step) && batch_end(run, step) >= plan.fork_tick)) {
        throw bad_input(
            fmt::format("{} is step {}, which comes before the fork", edit.target.text(), step.number));
      }
      if (edit.bypasses_tool() && step.kind == StepKind::tool) {
        throw refusal(fmt::format("step {} is kept at this fork, with its side effects", step.number),
                      "Fork at it.");
      }
      Step& changed = plan.changed.try_emplace(step.id, step).first->second;
      changed.source = Source::substituted;
      step.kind == StepKind::model ? force_reply(edit, changed)
                                   : set_value(changed, edited_value(edit, value_of(changed)));
    }
  }
}

void edit_files(Store& store, Plan& plan) {
  if (plan.intervention.files.empty()) return;
  plan.at_fork.folders.at(0) = edit_snapshot(store, plan.at_fork.folders.at(0), plan.intervention.files);
  const Step* last = last_step_by(*plan.recording, plan.fork_tick);
  if (last == nullptr) {
    plan.initial = plan.at_fork;
    return;
  }
  Step& changed = plan.changed.try_emplace(last->id, *last).first->second;
  if (changed.source == Source::live) changed.source = Source::recorded;
  changed.after = plan.at_fork;
  changed.resets = true;
}

}  // namespace

bool ran_alone(const Run& run, const Step& step) {
  const auto overlaps = [&](const Step& other) {
    return other.id != step.id && are_siblings(step, other) && step.began < other.ended &&
           other.began < step.ended;
  };
  return std::ranges::none_of(run.steps, overlaps);
}

const Step& Plan::served(const Step& recorded) const {
  const auto found = changed.find(recorded.id);
  return found == changed.end() ? recorded : found->second;
}

Plan plan_replay(const Run& recording) {
  return {.recording = &recording,
          .fork_tick = Plan::never,
          .recorded_suffix = true,
          .initial = recording.initial,
          .seed = recording.info.seed,
          .recorded_draws = true};
}

Plan plan_fork(Store& store, const Run& recording, int at, Intervention intervention) {
  Plan plan{.recording = &recording, .at = at, .initial = recording.initial, .seeds_model = true};
  const Step* step = at == 0 ? nullptr : &find_step(recording, std::to_string(at));
  if (step != nullptr) {
    const Step* previous = last_step_by(recording, step->began - 1);
    const std::int64_t just_before = previous == nullptr ? 0 : previous->ended;
    plan.fork_tick = redoes(recording, *step, intervention) ? just_before : batch_end(recording, *step);
    plan.forks_inside_tool = step->door == Door::proxy || step->parent != 0;
  }
  const Step* last = last_step_by(recording, plan.fork_tick);
  plan.at_fork = last == nullptr ? recording.initial : last->after;
  plan.intervention = std::move(intervention);
  edit_prefix(plan, step);
  edit_files(store, plan);
  inherit(plan.intervention, recording.intervention);
  return plan;
}

Plan plan_null_fork(Store& store, const Run& recording, int at) {
  Plan plan = plan_fork(store, recording, at, {});
  plan.recorded_suffix = plan.recorded_draws = true;
  plan.seed = recording.info.seed;
  return plan;
}

}  // namespace elsewise
