#include "harness/replay/session/journal.h"

#include <algorithm>

#include "harness/run/run_store.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr std::size_t max_open_conversations = 256;

/// Whether a reply that an agent sends back is one that the model gave. Agents respace and drop parts.
bool is_same_reply(const Message& given, const Message& returned) {
  if (given.calls.empty() || returned.calls.empty())
    return !given.text.empty() && trim(given.text) == trim(returned.text);
  const ToolCall& a = given.calls.front();
  const ToolCall& b = returned.calls.front();
  return a.name == b.name && (a.id.empty() || b.id.empty() || a.id == b.id);
}

/// The tool's name, or nothing for any model.
std::string counted_as(const Step& step) { return step.kind == StepKind::tool ? step.name : ""; }

/// Clients put a server's name in front of an MCP tool's.
bool is_same_tool(std::string_view asked, std::string_view called) {
  if (!asked.ends_with(called)) return false;
  return asked.size() == called.size() ||
         std::string_view("_-./:").find(asked[asked.size() - called.size() - 1]) != std::string_view::npos;
}

}  // namespace

void Ask::link(Step& tool) const {
  tool.asked_by = step;
  tool.ask_index = index;
  tool.call_id = call.id;
  tool.conversation = conversation;
}

Journal::Journal(const Plan& plan, std::function<void(const Step&)> keep) : keep_(std::move(keep)) {
  if (plan.recording == nullptr) return;
  for (const Step& step : plan.recording->steps) {
    last_id_ = std::max(last_id_, step.id);
    if (step.ended > plan.fork_tick) continue;
    ticks_ = std::max(ticks_, step.ended + 2);
    if (step.kind == StepKind::model) conversations_.insert(step.conversation);
  }
}

Step Journal::open(StepKind kind, Door door) {
  return {.id = ++last_id_, .kind = kind, .door = door, .began = tick(), .time_ms = now_ms()};
}

void Journal::add_new(Step step) {
  const Step& added = new_steps_[step.id] = std::move(step);
  if (keep_) keep_(added);
  add(added);
}

void Journal::add_served(const Step& step) {
  forget_asks([&](const Ask& ask) { return ask.step == step.asked_by && ask.index == step.ask_index; });
  add(step);
}

void Journal::add(const Step& step) {
  const bool is_first = steps_.insert_or_assign(step.id, &step).second;
  if (is_first && step.kind != StepKind::aside) {
    ++numbered_;
    ++calls_[counted_as(step)];
  }
  if (step.kind != StepKind::model || step.is_error || std::ranges::find(heads_, step.id) != heads_.end())
    return;
  std::erase_if(heads_, [&](int id) { return at(id).conversation == step.conversation; });
  if (heads_.size() == max_open_conversations) heads_.erase(heads_.begin());
  heads_.push_back(step.id);
  forget_asks([&](const Ask& ask) { return ask.conversation == step.conversation; });
  int index = 0;
  for (const ToolCall& call : step.reply.calls)
    asks_.push_back({step.id, index++, step.conversation, step.ended + 1, call});
}

int Journal::occurrence_of(const Step& step) const {
  const auto earlier = calls_.find(counted_as(step));
  int occurrence = 1 + (earlier == calls_.end() ? 0 : earlier->second);
  if (step.asked_by == 0) return occurrence;
  // Calls that were asked for together count in the order asked, whichever has finished.
  for (auto later = steps_.upper_bound(step.asked_by); later != steps_.end(); ++later)
    occurrence -= later->second->asked_by == step.asked_by && later->second->name == step.name ? 1 : 0;
  for (int i = 0; i < step.ask_index; ++i) {
    occurrence += is_same_tool(at(step.asked_by).reply.calls[i].name, step.name) ? 1 : 0;
  }
  return occurrence;
}

std::optional<EarlierCall> Journal::recall(std::string_view id) const {
  const auto latest = std::find_if(steps_.rbegin(), steps_.rend(), [&](const auto& entry) {
    return entry.second->kind == StepKind::model &&
           entry.second->http.answer.body.find(id) != std::string::npos;
  });
  if (latest == steps_.rend()) return std::nullopt;
  return EarlierCall{latest->second->http.request.bytes(), latest->second->http.answer.body};
}

std::vector<Step> Journal::take_new_steps() {
  std::vector<Step> steps;
  steps.reserve(new_steps_.size());
  for (auto& [id, step] : new_steps_) steps.push_back(std::move(step));
  return steps;
}

const Step* Journal::continued_by(const BodyPieces& pieces, const LastTurn& turn) const {
  const Step* best = nullptr;
  int best_signs = 0;
  for (auto id = heads_.rbegin(); turn.reply && id != heads_.rend(); ++id) {
    const Step& head = at(*id);
    const std::size_t count = head.http.request.item_count();
    const bool extends =
        count > 0 && count < pieces.items.size() &&
        std::ranges::mismatch(head.http.request.items(), pieces.items).in2 == pieces.items.begin() + count;
    const int signs = (is_same_reply(head.reply, *turn.reply) ? 2 : 0) + (extends ? 3 : 0);
    if (signs > best_signs) std::tie(best, best_signs) = std::pair(&head, signs);
  }
  return best;
}

int Journal::new_conversation(const Step* recorded) {
  while (has_conversation(lowest_free_)) ++lowest_free_;
  return *conversations_.insert(recorded != nullptr ? recorded->conversation : lowest_free_).first;
}

std::optional<Ask> Journal::claim(const std::function<bool(const Ask&)>& fits) {
  const auto found = std::ranges::find_if(asks_, fits);
  if (found == asks_.end()) return std::nullopt;
  Ask ask = std::move(*found);
  asks_.erase(found);
  return ask;
}

std::optional<Ask> Journal::claim_call(const std::string& name, const std::string& arguments) {
  if (asks_.empty()) return std::nullopt;
  const JsonSpan given = JsonSpan::parse(arguments);
  // A function is called with its defaults too, so what the model wrote need only be among its arguments.
  const auto has_arguments = [&](const Ask& ask) {
    return std::ranges::all_of(JsonSpan::parse(ask.call.arguments).members(), [&](const auto& member) {
      return canonical(given[member.first.text()]) == canonical(member.second);
    });
  };
  const auto has_name = [&](const Ask& ask) { return is_same_tool(ask.call.name, name); };
  if (auto ask = claim([&](const Ask& a) { return has_name(a) && has_arguments(a); })) return ask;
  if (auto ask = claim(has_name)) return ask;
  return claim(
      [&](const Ask& a) { return !JsonSpan::parse(a.call.arguments).members().empty() && has_arguments(a); });
}

std::optional<Ask> Journal::claim_result(const Message& result, const LastTurn& turn, int conversation) {
  const auto has_id = [&](const Ask& ask) {
    return !result.call_id.empty() && ask.call.id == result.call_id;
  };
  const auto is_here = [&](const Ask& ask) { return ask.conversation == conversation; };
  if (auto ask = claim([&](const Ask& a) { return is_here(a) && has_id(a); })) return ask;
  // Some clients give calls ids of their own. The reply that they send back says which is which.
  const auto is_renamed = [&](const Ask& ask) {
    if (!turn.reply || result.call_id.empty() || std::cmp_greater_equal(ask.index, turn.reply->calls.size()))
      return false;
    const ToolCall& returned = turn.reply->calls[ask.index];
    return is_here(ask) && returned.id == result.call_id && returned.name == ask.call.name;
  };
  if (auto ask = claim(is_renamed)) return ask;
  return claim([&](const Ask& ask) {
    const bool lacks_id = result.call_id.empty() || ask.call.id.empty();
    return is_here(ask) ? lacks_id && (result.name.empty() || result.name == ask.call.name)
                        : conversation < 0 && has_id(ask);
  });
}

}  // namespace elsewise
