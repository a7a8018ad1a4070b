// Tool calls: those that an SDK or the MCP proxy announces before they run, and those that the model door
// learns of afterwards, from the results in the next request.
#include <fmt/format.h>

#include <algorithm>

#include "harness/replay/session/session.h"
#include "support/error.h"

namespace elsewise {

/// Serves the recorded steps that these results belong to, and returns the results that have none.
std::vector<Session::Reported> Session::serve_reported(Lock& lock, const LastTurn& turn, int conversation) {
  std::vector<Reported> unrecorded;
  for (const Message& result : turn.results) {
    const std::optional<Ask> ask = journal_.claim_result(result, turn, conversation);
    if (!ask) continue;
    const Step* recorded = script_.take([&](const Step& step) {
      return step.kind == StepKind::tool && step.asked_by == ask->step && step.ask_index == ask->index;
    });
    if (recorded == nullptr) {
      unrecorded.push_back({*ask, result});
      continue;
    }
    await_turn(lock, *recorded);
    const ToolValue own{.text = result.text, .is_error = result.is_error};
    if (recorded->source != Source::substituted && own != value_of(*recorded))
      findings_.other_answers[recorded->number] = own;
    pins_.pin_result(ask->conversation, result, value_of(*recorded));
    note_blocked(recorded);
    catch_up(*recorded);
    serve(*recorded);
  }
  return unrecorded;
}

/// Also captures the environment as the model call that reports them finds it.
void Session::record_reported(const std::vector<Reported>& reported) {
  const Snapshot before = latest_;
  capture();
  for (const auto& [ask, result] : reported) {
    Step step = journal_.open(StepKind::tool, Door::proxy);
    const Step& asker = journal_.at(ask.step);
    ask.link(step);
    step.name = ask.call.name;
    step.arguments = ask.call.arguments;
    step.began = ask.tick;
    if (asker.ended > plan_.fork_tick) step.time_ms = asker.time_ms + asker.duration_ms;
    set_value(step, {.text = result.text, .is_error = result.is_error});
    if (const Edit* edit = edit_for(step)) {
      if (edit->bypasses_tool() && reported.size() > 1) {
        halt(Ending::broken, step.name + " ran beside other calls, so its side effects could not be undone");
      }
      if (edit->bypasses_tool()) world_.restore(before.folders);
      set_value(step, substitute(step, *edit, value_of(step)));
      capture();
    }
    step.after = latest_;
    note_blocked(&step);
    pins_.pin_result(ask.conversation, result, value_of(step));
    commit(std::move(step));
  }
  note_blocked();
}

ToolVerdict Session::begin_tool(ToolRequest request, const OnHold& on_hold) {
  secrets_.hide(request.arguments);
  return locked([&](Lock& lock) {
    const Script::Filter filter = [&](const Step& step) {
      return step.door != Door::proxy && step.name == request.name &&
             (step.kind == StepKind::aside) == request.aside;
    };
    const Script::Compare compare = [&](const Step& step) {
      return compare_arguments(step.arguments, request.arguments);
    };
    const Step* recorded =
        script_.take([&](const Step& step) { return filter(step) && step.arguments == request.arguments; });
    if (recorded == nullptr) recorded = take_similar(filter, compare);
    if (recorded != nullptr) return begin_recorded_tool(lock, *recorded, request.effects, on_hold);

    // The fork may lie inside this call, as it does when a tool is a sub-agent: then it must start now.
    const auto encloses_fork = [&](const Step& step) { return filter(step) && step.began < plan_.fork_tick; };
    const bool may_enclose = !past_fork_ && plan_.forks_inside_tool && !plan_.recorded_suffix;
    const Step* enclosing = may_enclose ? script_.find_in_suffix(encloses_fork, compare) : nullptr;
    if (enclosing == nullptr || running_.contains(enclosing->id)) {
      admit_live(lock, "a call of " + request.name, filter, compare);
      enclosing = nullptr;
    }
    return begin_live_tool(request, enclosing);
  });
}

ToolVerdict Session::begin_recorded_tool(Lock& lock, const Step& recorded, Effects effects,
                                         const OnHold& on_hold) {
  await_turn(lock, recorded);
  note_blocked();
  dice_.open_call(recorded);
  const bool in_prefix = recorded.ended <= plan_.fork_tick;
  if (effects == Effects::remote || (effects == Effects::environment && in_prefix) || recorded.bypassed) {
    script_.waive_calls_inside(recorded);
    changed_.notify_all();
    keep_answer_order(lock, recorded, on_hold);
    owes_restore_ |= recorded.kind == StepKind::tool;
    return end_recorded_tool(recorded, nullptr);
  }
  running_[recorded.id] = {.recorded = &recorded};
  changed_.notify_all();
  return {.run_as = recorded.id};
}

/// Applies what skipped tools did when they were recorded. Siblings finish in any order, so it is the latest
/// snapshot that counts, and it is applied again as each finishes. False while one is still running.
bool Session::catch_up(const Step& served) {
  if (newest_tool_ == nullptr || served.ended > newest_tool_->ended) newest_tool_ = &served;
  const auto is_beside = [&](const Step& other) {
    return &other != &served && are_siblings(other, served) && other.began < newest_tool_->ended;
  };
  const auto is_running = [&](const auto& entry) {
    return entry.second.recorded != nullptr && is_beside(*entry.second.recorded);
  };
  if (std::ranges::any_of(running_, is_running)) return false;
  if (!owes_restore_) return true;
  owes_restore_ = script_.owes(is_beside);
  try {
    world_.restore(newest_tool_->after.folders);
  } catch (const Error&) {
    // A sibling inside the agent may be writing at this moment. The restore after the last one must hold.
    if (!owes_restore_) throw;
  }
  return true;
}

/// `own` is what the tool answered this time, if it ran.
ToolVerdict Session::end_recorded_tool(const Step& recorded, const ToolValue* own) {
  ToolVerdict verdict;
  if (own == nullptr || *own != value_of(recorded)) {
    verdict.value = value_of(recorded);
    secrets_.reveal(verdict.value->text);
    if (own != nullptr && recorded.source != Source::substituted && recorded.number > 0) {
      findings_.other_answers[recorded.number] = *own;
    }
  }
  note_blocked(&recorded);
  if (recorded.kind == StepKind::tool && catch_up(recorded)) {
    const std::string& state = newest_tool_->after.state;
    if (!state.empty() && state != end_.state) secrets_.reveal(verdict.state.emplace(end_.state = state));
  }
  serve(recorded);
  return verdict;
}

ToolVerdict Session::begin_live_tool(const ToolRequest& request, const Step* enclosing) {
  Step step = journal_.open(request.aside ? StepKind::aside : StepKind::tool, request.door);
  step.name = request.name;
  step.arguments = enclosing != nullptr ? enclosing->arguments : request.arguments;
  step.parent = request.parent;
  if (enclosing != nullptr) std::tie(step.id, step.began) = std::tie(enclosing->id, enclosing->began);
  if (const auto ask = request.aside ? std::nullopt : journal_.claim_call(step.name, step.arguments))
    ask->link(step);
  note_blocked();
  dice_.open_call(step);
  if (std::optional<ToolValue> value = constant_answer(request)) {
    step.source = Source::recorded;
    end_live_tool(std::move(step), nullptr, *value);
    secrets_.reveal(value->text);
    return {.value = std::move(value)};
  }
  const Edit* edit = edit_for(step);
  if (edit != nullptr && edit->bypasses_tool()) {
    // The tool does not run, so only the recording can say whether its values are strings.
    const auto& steps = plan_.recording->steps;
    const auto like =
        std::ranges::find_if(steps, [&](const Step& s) { return edit->target.covers(s) && !s.is_error; });
    return end_live_tool(std::move(step), edit,
                         like != steps.end() ? value_of(*like) : ToolValue{.is_json = true});
  }
  const int id = step.id;
  running_[id] = {.step = std::move(step), .edit = edit};
  return {.run_as = id};
}

std::optional<ToolValue> Session::constant_answer(const ToolRequest& request) const {
  if (!request.aside || !request.constant || plan_.recording == nullptr) return std::nullopt;
  const auto& steps = plan_.recording->steps;
  const auto same = std::ranges::find_if(steps, [&](const Step& step) {
    return step.kind == StepKind::aside && step.name == request.name && step.arguments == request.arguments;
  });
  return same == steps.end() ? std::nullopt : std::optional(value_of(*same));
}

ToolVerdict Session::end_tool(int call, ToolValue value, const OnHold& on_hold) {
  secrets_.hide(value.text);
  return locked([&](Lock& lock) {
    auto node = running_.extract(call);
    if (node.empty())
      throw bad_input(fmt::format("the agent returned from call {}, which is not running", call));
    RunningTool& tool = node.mapped();
    if (tool.recorded == nullptr) return end_live_tool(std::move(tool.step), tool.edit, std::move(value));
    keep_answer_order(lock, *tool.recorded, on_hold);
    return end_recorded_tool(*tool.recorded, &value);
  });
}

ToolVerdict Session::end_live_tool(Step step, const Edit* edit, ToolValue value) {
  ToolVerdict verdict;
  if (edit != nullptr) verdict.value = value = substitute(step, *edit, value);
  note_blocked(&step);
  set_value(step, std::move(value));
  if (step.kind == StepKind::tool) {
    step.after = capture();
    const auto is_sibling = [&](const auto& entry) { return are_siblings(entry.second.step, step); };
    const bool ends_batch = std::ranges::none_of(running_, is_sibling);
    std::erase_if(batch_, [&](int id) {
      if (!ends_batch || !are_siblings(journal_.at(id), step)) return false;
      Step sibling = journal_.at(id);
      sibling.after = step.after;
      journal_.add_new(std::move(sibling));
      return true;
    });
    if (!ends_batch) batch_.push_back(step.id);
    if (step.asked_by == 0) unasked_.push_back(step.id);
  }
  commit(std::move(step));
  return verdict;
}

/// What the agent is told in place of `own`.
ToolValue Session::substitute(Step& step, const Edit& edit, const ToolValue& own) {
  step.source = Source::substituted;
  step.bypassed = step.resets = edit.bypasses_tool();
  if (edit.action != Edit::Action::swap_tool) return edited_value(edit, own);
  const ToolValue swapped = world_.run_tool(edit.value, step.arguments);
  const Edit::Action action = swapped.is_error ? Edit::Action::fail : Edit::Action::replace;
  return edited_value({.action = action, .value = secrets_.hidden(swapped.text)}, own);
}

/// Some clients start a tool while the reply that asks for it is still streaming.
void Session::link_early_tools(const Step& model) {
  const auto link = [&](Step& tool) {
    const bool may_be_asked = tool.kind == StepKind::tool && tool.asked_by == 0 && tool.began > model.ended;
    const auto ask = may_be_asked ? journal_.claim_call(tool.name, tool.arguments) : std::nullopt;
    if (ask) ask->link(tool);
    return ask.has_value();
  };
  for (const int id : std::exchange(unasked_, {})) {
    if (Step tool = journal_.at(id); link(tool)) journal_.add_new(std::move(tool));
  }
  for (auto& [id, tool] : running_) link(tool.step);
}

}  // namespace elsewise
