#include "harness/run/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include "support/error.h"
#include "support/number.h"
#include "support/text.h"

namespace elsewise {
namespace {

std::optional<int> positive_number(std::string_view text) {
  const std::optional<int> number = number_in<int>(text);
  return number > 0 ? number : std::nullopt;
}

template <class Enum, std::size_t Count>
std::string_view pick(Enum value, const std::array<const char*, Count>& names) {
  return names.at(static_cast<std::size_t>(value));
}

}  // namespace

void number_steps(std::vector<Step>& steps) {
  std::ranges::stable_sort(steps, {}, &Step::ended);
  std::vector<std::size_t> siblings;  // positions; asides may lie between them
  const auto order_siblings = [&] {
    std::vector<Step> moved;
    moved.reserve(siblings.size());
    for (const std::size_t i : siblings) moved.push_back(std::move(steps[i]));
    std::ranges::stable_sort(moved, {}, [](const Step& s) { return std::pair(s.ask_index, s.began); });
    for (std::size_t i = 0; i < moved.size(); ++i) steps[siblings[i]] = std::move(moved[i]);
    siblings.clear();
  };
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].kind == StepKind::aside) continue;
    if (!siblings.empty() && !are_siblings(steps[siblings.back()], steps[i])) order_siblings();
    if (steps[i].kind == StepKind::tool) siblings.push_back(i);
  }
  order_siblings();
  int number = 0;
  for (Step& step : steps) step.number = step.kind == StepKind::aside ? 0 : ++number;
}

bool are_siblings(const Step& a, const Step& b) {
  return a.kind == StepKind::tool && b.kind == StepKind::tool && a.asked_by == b.asked_by &&
         a.parent == b.parent;
}

Selector Selector::parse(std::string_view text) {
  const std::size_t mark = text.rfind('#');
  const std::optional<int> occurrence =
      mark == std::string_view::npos ? 1 : positive_number(text.substr(mark + 1));
  const std::string_view what = text.substr(0, mark);
  if (occurrence && what == "model") return {StepKind::model, "", *occurrence};
  if (occurrence && what.starts_with("tool:"))
    return {StepKind::tool, std::string(what.substr(5)), *occurrence};
  throw bad_input(fmt::format("'{}' does not name a step", text),
                  "Give a number from 1, tool:NAME, tool:NAME#2 or model#3.");
}

std::string Selector::text() const {
  if (kind == StepKind::model) return fmt::format("model#{}", occurrence);
  return occurrence == 1 ? "tool:" + name : fmt::format("tool:{}#{}", name, occurrence);
}

bool Selector::covers(const Step& step) const {
  return step.kind == kind && (kind == StepKind::model || step.name == name);
}

Selector selector_of(const Run& run, const Step& step) {
  Selector selector{step.kind, step.kind == StepKind::tool ? step.name : "", 0};
  for (const Step& other : run.steps)
    selector.occurrence += selector.covers(other) && other.number <= step.number ? 1 : 0;
  return selector;
}

std::string step_selector(const Run& run, const Step& step) { return selector_of(run, step).text(); }

int step_count(const Run& run) {
  return static_cast<int>(std::ranges::count_if(run.steps, [](const Step& step) { return step.number > 0; }));
}

const Step& find_step(const Run& run, std::string_view selector) {
  selector = trim(selector);
  if (const auto number = positive_number(selector)) {
    const auto step = std::ranges::find(run.steps, *number, &Step::number);
    if (step != run.steps.end()) return *step;
    throw bad_input(
        fmt::format("there is no step {}: the run has {}", *number, counted(step_count(run), "step")));
  }
  const Selector wanted = Selector::parse(selector);
  int seen = 0;
  std::vector<std::string> tools;
  for (const Step& step : run.steps) {
    if (wanted.covers(step) && ++seen == wanted.occurrence) return step;
    if (step.kind == StepKind::tool && std::ranges::find(tools, step.name) == tools.end())
      tools.push_back(step.name);
  }
  if (seen == 0 && wanted.kind == StepKind::tool) {
    throw bad_input(fmt::format("the run never calls the tool '{}'", wanted.name),
                    suggest(wanted.name, tools));
  }
  throw bad_input(fmt::format("there is no {}: the run has {}", selector, counted(seen, "such call")));
}

std::vector<Message> messages_before(const Run& run, const Step& step) {
  std::vector<Message> messages;
  for (const Step& earlier : run.steps) {
    if (earlier.conversation != step.conversation || earlier.kind == StepKind::aside) continue;
    messages.insert(messages.end(), earlier.input.begin(), earlier.input.end());
    if (earlier.id == step.id) break;
    if (earlier.kind == StepKind::model && !earlier.is_error) messages.push_back(earlier.reply);
    if (earlier.kind == StepKind::tool && earlier.asked_by != 0 && earlier.has_result) {
      messages.push_back({.role = Role::tool,
                          .text = earlier.result,
                          .call_id = earlier.call_id,
                          .name = earlier.name,
                          .is_error = earlier.is_error});
    }
  }
  return messages;
}

std::string_view name_of(StepKind kind) { return pick(kind, std::array{"model", "tool", "aside"}); }
std::string_view name_of(Source source) {
  return pick(source, std::array{"live", "recorded", "substituted"});
}
std::string_view name_of(Door door) { return pick(door, std::array{"proxy", "sdk", "mcp", "imported"}); }
std::string_view name_of(Role role) { return pick(role, std::array{"system", "user", "assistant", "tool"}); }
std::string_view name_of(RunKind kind) {
  return pick(kind, std::array{"recording", "fork", "trial", "imported"});
}
std::string_view name_of(Ending ending) {
  return pick(ending, std::array{"unfinished", "exited", "interrupted", "timed_out", "step_limit", "diverged",
                                 "broken"});
}

}  // namespace elsewise
