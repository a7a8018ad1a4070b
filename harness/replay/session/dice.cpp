#include "harness/replay/session/dice.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/replay/seeds.h"
#include "harness/replay/session/volatile_text.h"
#include "harness/run/run_store.h"
#include "support/json_span.h"

namespace elsewise {
namespace {

constexpr const char* draw_name = "(draw)";
constexpr const char* clock_name = "(clock)";
constexpr double min_clock_step = 0.1;

std::string digest(std::string_view text) { return sha256(text).hex().substr(0, 12); }

/// True if two model calls, or two SDK calls of one tool, were ever in flight together.
bool ran_concurrently(const Run& run) {
  std::map<std::string, std::int64_t> last_end;
  for (const Step& step : run.steps) {
    if (step.kind == StepKind::aside || (step.kind == StepKind::tool && step.door == Door::proxy)) continue;
    std::int64_t& end = last_end[step.kind == StepKind::model ? "" : step.name];
    if (step.began < end) return true;
    end = std::max(end, step.ended);
  }
  return false;
}

}  // namespace

bool is_reading(const Step& step) {
  return step.kind == StepKind::aside && (step.name == draw_name || step.name == clock_name);
}

Dice::Dice(const Plan& plan) : plan_(plan) {
  if (plan.recording == nullptr) return;
  concurrent_ = ran_concurrently(*plan.recording);
  std::vector<double> times;
  for (const Step& step : plan.recording->steps) {
    if (is_reading(step)) recorded_[step.arguments] = &step;
    if (step.name == clock_name) times.push_back(JsonSpan::parse(step.result).number().value_or(0));
  }
  clock_ = times.empty() ? static_cast<double>(plan.recording->info.created_ms) / 1000 : times.front();
  if (times.size() > 1)
    clock_step_ = std::max(min_clock_step, (times.back() - times.front()) / (times.size() - 1));
}

void Dice::open_call(const Step& tool) { unaddressed_.push_back({tool.id, tool.name, tool.arguments}); }

const Dice::Scope& Dice::scope_of(int call) {
  if (call == 0) return calls_[call];
  for (const auto& [id, name, arguments] : std::exchange(unaddressed_, {})) {
    const std::string same_call = name + '/' + digest(canonical(JsonSpan::parse(arguments)));
    const std::uint64_t repeat = ++counts_["repeat " + same_call];
    std::uint64_t& order = counts_["order " + same_call];
    if (order == 0) order = ++counts_["distinct " + name];
    const std::string identity = fmt::format("{}/{}", same_call, repeat);
    calls_[id] = {identity, concurrent_ ? identity : fmt::format("{}/{}/{}", name, order, repeat)};
  }
  return calls_[call];
}

void Dice::open_conversation(const Step& first) {
  if (!concurrent_ || conversations_.contains(first.conversation)) return;
  std::string opening;
  for (const Message& message : first.input) opening += message.text;
  const std::string name = digest(without_volatile(opening));
  conversations_[first.conversation] = fmt::format("{}/{}", name, ++counts_["conversation " + name]);
}

Step Dice::next_aside(const char* name, const std::string& purpose, int call) {
  const std::string address = fmt::format("{}/{}/{}", name, scope_of(call).identity, purpose);
  return {.kind = StepKind::aside,
          .door = Door::sdk,
          .name = name,
          .arguments = fmt::format("{}/{}", address, ++counts_[address]),
          .parent = call,
          .result_is_json = true};
}

const Step* Dice::recorded(const Step& aside) const {
  const auto found = recorded_.find(aside.arguments);
  return found == recorded_.end() ? nullptr : found->second;
}

Dice::Reading<std::uint64_t> Dice::draw(const std::string& purpose, int call) {
  Step aside = next_aside(draw_name, purpose, call);
  const std::string stream = scope_of(call).stream + '/' + purpose;
  std::uint64_t value = derive(plan_.seed, stream, ++counts_["stream " + stream]) >> 11;
  const Step* before = recorded(aside);
  const bool in_prefix = before != nullptr && before->ended <= plan_.fork_tick;
  if (in_prefix || (before != nullptr && plan_.recorded_draws))
    value = JsonSpan::parse(before->result).integer().value_or(0);
  if (in_prefix) return {value, std::nullopt};
  aside.result = std::to_string(value);
  return {value, std::move(aside)};
}

// A rerun's clock shows the recorded readings and then goes on at their pace, so a seed fixes the trial.
Dice::Reading<double> Dice::read_clock(int call) {
  Step aside = next_aside(clock_name, "", call);
  const Step* before = recorded(aside);
  const double then = before == nullptr ? 0 : JsonSpan::parse(before->result).number().value_or(0);
  if (before != nullptr && before->ended <= plan_.fork_tick) {
    clock_ = std::max(clock_, then);
    return {then, std::nullopt};
  }
  if (plan_.recording == nullptr) {
    clock_ = static_cast<double>(now_ms()) / 1000;
  } else {
    clock_ = before != nullptr && (then >= clock_ || plan_.recorded_suffix) ? then : clock_ + clock_step_;
  }
  aside.result = fmt::format("{}", clock_);
  return {clock_, std::move(aside)};
}

std::uint64_t Dice::model_seed(int conversation, const std::string& after_tool) {
  const std::string purpose =
      fmt::format("model/{}/{}", concurrent_ ? conversations_[conversation] : "", after_tool);
  return derive(plan_.seed, purpose, ++counts_[purpose]);
}

}  // namespace elsewise
