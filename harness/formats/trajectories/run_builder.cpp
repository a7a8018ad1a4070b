#include "harness/formats/trajectories/run_builder.h"

#include <algorithm>

namespace elsewise {
namespace {

/// A result may come after later replies, but a call this far back is taken to have none.
constexpr std::size_t max_waiting_calls = 256;

bool could_be(const Step& waiting, const ToolCall& call) {
  if (!waiting.call_id.empty() && !call.id.empty()) return waiting.call_id == call.id;
  return call.name.empty() || waiting.name == call.name;
}

}  // namespace

RunBuilder::RunBuilder(RunSink& sink, std::string_view format) : sink_(sink), handle_(sink.open()) {
  run.info.kind = RunKind::imported;
  run.info.ending = Ending::exited;
  run.info.tags["format"] = format;
}

Step RunBuilder::new_step(StepKind kind, int conversation) {
  ++clock_;
  return {.id = ++last_id_,
          .kind = kind,
          .source = Source::recorded,
          .door = Door::imported,
          .conversation = conversation,
          .began = clock_,
          .ended = clock_};
}

void RunBuilder::stamp(Step& step, const Occasion& occasion) {
  step.ended = ++clock_;
  if (occasion.number > 0) {
    step.ended = 2 * std::int64_t{occasion.number};
    step.began = step.ended - 1;
    clock_ = std::max(clock_, step.ended);
  }
  if (!occasion.name.empty()) step.name = occasion.name;
  step.time_ms = occasion.time_ms;
  step.duration_ms = occasion.duration_ms;
}

Step& RunBuilder::begin_model_call(const Occasion& occasion) {
  for (; waiting_.size() > max_waiting_calls; waiting_.pop_front()) hand_on(std::move(waiting_.front()));
  Conversation& conversation = conversations_[occasion.conversation];
  if (conversation.last_call) hand_on(std::move(*conversation.last_call));
  Step& step = conversation.last_call.emplace(new_step(StepKind::model, occasion.conversation));
  step.name = model;
  stamp(step, occasion);
  step.input = std::exchange(conversation.input, {});
  step.reply.role = Role::assistant;
  if (run.info.model_steps++ == 0) run.info.model = step.name;
  return step;
}

void RunBuilder::add(Message message, const Occasion& occasion) {
  if (message.role == Role::assistant) {
    begin_model_call(occasion);
    extend_reply(std::move(message), occasion);
  } else if (message.role == Role::tool) {
    add_tool(
        {{std::move(message.call_id), std::move(message.name)}, std::move(message.text), message.is_error},
        occasion);
  } else {
    add_context(std::move(message), occasion.conversation);
  }
}

void RunBuilder::add_context(Message message, int conversation) {
  conversations_[conversation].input.push_back(std::move(message));
}

void RunBuilder::extend_reply(Message part, const Occasion& occasion) {
  std::optional<Step>& last = conversations_[occasion.conversation].last_call;
  Step& step = last ? *last : begin_model_call(occasion);
  add_line(step.reply.text, part.text);
  add_line(step.reply.reasoning, part.reasoning);
  // Each part repeats the usage so far.
  step.usage = {std::max(step.usage.input_tokens, occasion.usage.input_tokens),
                std::max(step.usage.output_tokens, occasion.usage.output_tokens)};
  for (ToolCall& call : part.calls) {
    Step& tool = waiting_.emplace_back(new_step(StepKind::tool, occasion.conversation));
    tool.name = call.name;
    tool.call_id = call.id;
    tool.arguments = call.arguments;
    tool.asked_by = step.id;
    tool.ask_index = static_cast<int>(step.reply.calls.size());
    tool.has_result = false;
    step.reply.calls.push_back(std::move(call));
    ++counts_.tool_calls;
  }
}

void RunBuilder::add_failure(std::string why, const Occasion& occasion) {
  Step& step = begin_model_call(occasion);
  step.is_error = true;
  step.result = std::move(why);
}

/// The first such call of the latest reply that has one.
std::optional<std::size_t> RunBuilder::find_waiting(const ToolCall& call,
                                                    std::optional<int> conversation) const {
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < waiting_.size(); ++i) {
    const Step& step = waiting_[i];
    if (conversation.value_or(step.conversation) != step.conversation || !could_be(step, call)) continue;
    if (!found || step.asked_by > waiting_[*found].asked_by) found = i;
  }
  return found;
}

std::optional<int> RunBuilder::awaiting(const ToolCall& call, std::optional<int> conversation) const {
  const auto found = find_waiting(call, conversation);
  return found ? std::optional(waiting_[*found].conversation) : std::nullopt;
}

void RunBuilder::add_tool(ToolUse use, const Occasion& occasion) {
  const auto found = use.asked ? find_waiting(use.call, occasion.conversation) : std::nullopt;
  Step step = found ? std::move(waiting_[*found]) : new_step(StepKind::tool, occasion.conversation);
  if (found) {
    waiting_.erase(waiting_.begin() + static_cast<std::ptrdiff_t>(*found));
  } else {
    step.name = use.call.name.empty() ? observation_name : use.call.name;
    step.call_id = use.call.id;
    const std::optional<Step>& last = conversations_[occasion.conversation].last_call;
    if (!use.call.arguments.empty()) {
      ++counts_.tool_calls;
    } else if (use.asked && last) {
      // A bare result was shown to the model, so it follows the reply and that reply's calls.
      step.asked_by = last->id;
      step.ask_index = static_cast<int>(last->reply.calls.size());
    }
  }
  if (!use.call.arguments.empty()) step.arguments = std::move(use.call.arguments);
  step.has_result = use.result.has_value();
  step.result = std::move(use.result).value_or("");
  step.is_error = use.is_error;
  stamp(step, occasion);
  hand_on(std::move(step));
}

void RunBuilder::hand_on(Step step) {
  run.info.usage.input_tokens += step.usage.input_tokens;
  run.info.usage.output_tokens += step.usage.output_tokens;
  if (step.kind == StepKind::model && !step.is_error) ++counts_.model_calls;
  if (step.kind == StepKind::tool) ++run.info.tool_steps;
  if (step.kind == StepKind::tool && step.has_result) ++counts_.tool_results;
  sink_.add(handle_, std::move(step));
}

void RunBuilder::tag(const std::string& name, JsonSpan value) {
  std::string text = value.is_object() || value.is_array() ? "" : value.text();
  // A data frame writes 7 as 7.0, which would be another task.
  if (name == "task" && value.number() && text.ends_with(".0")) text.resize(text.size() - 2);
  if (!text.empty()) run.info.tags[name] = std::move(text);
}

void RunBuilder::finish() {
  for (Step& step : waiting_) hand_on(std::move(step));
  for (auto& [number, conversation] : conversations_) {
    if (conversation.last_call) hand_on(std::move(*conversation.last_call));
    if (conversation.input.empty()) continue;
    // No call saw the messages after the last reply; an aside keeps them.
    Step closing = new_step(StepKind::aside, number);
    closing.name = "closing messages";
    closing.input = std::move(conversation.input);
    hand_on(std::move(closing));
  }
  if (run.info.usage.input_tokens + run.info.usage.output_tokens == 0) run.info.usage = total_usage;
  sink_.close(handle_, {std::move(run), counts_, std::move(identity)});
}

}  // namespace elsewise
