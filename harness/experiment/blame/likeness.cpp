#include "harness/experiment/blame/likeness.h"

#include <algorithm>
#include <tuple>

#include "harness/replay/session/volatile_text.h"
#include "snapshots/snapshot.h"
#include "support/json_span.h"

namespace elsewise::blame {
namespace {

std::string call_text(const std::string& name, const std::string& arguments) {
  const JsonSpan json = JsonSpan::parse(arguments);
  return name + '\x1f' + (json ? canonical(json) : arguments) + '\x1f';
}

bool are_identical(const Step& a, const Step& b) {
  const auto content = [](const Step& step) {
    return std::tie(step.kind, step.name, step.arguments, step.result, step.is_error, step.reply.text,
                    step.reply.reasoning, step.after.state);
  };
  const auto without_id = [](const ToolCall& call) { return std::tie(call.name, call.arguments); };
  return content(a) == content(b) &&
         std::ranges::equal(a.input, b.input, {}, &Message::text, &Message::text) &&
         std::ranges::equal(a.reply.calls, b.reply.calls, {}, without_id, without_id);
}

bool hold_the_same(Store& store, const Snapshot& a, const Snapshot& b) {
  return std::ranges::equal(a.folders, b.folders, [&](const Hash& x, const Hash& y) {
    return diff_snapshots(store, x, y).empty();
  });
}

}  // namespace

std::uint64_t StepHasher::hash(const std::string& text) {
  const auto [entry, is_new] = known_.try_emplace(sha256(text).prefix());
  if (is_new) entry->second = sha256(without_volatile(text)).prefix();
  return entry->second;
}

std::uint64_t StepHasher::call(const Step& step) { return hash(call_text(step.name, step.arguments)); }

std::uint64_t StepHasher::action(const Step& step) {
  const std::string result = (step.is_error ? "error\x1f" : "") + step.result;
  if (step.kind == StepKind::tool) return hash(call_text(step.name, step.arguments) + result);
  std::string calls;
  for (const ToolCall& call : step.reply.calls) calls += call_text(call.name, call.arguments);
  return hash((calls.empty() ? step.reply.text : calls) + result);
}

int same_until(Store& store, const Run& recording, const Run& trial) {
  const auto same = [&](const Step& a, const Step& b) {
    return are_identical(a, b) && hold_the_same(store, a.after, b.after);
  };
  const auto differs = std::ranges::mismatch(recording.steps, trial.steps, same).in1;
  int last = 0;
  for (auto step = recording.steps.begin(); step != differs; ++step) last = std::max(last, step->number);
  return last;
}

}  // namespace elsewise::blame
