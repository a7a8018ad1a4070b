#include "harness/experiment/suites/faults.h"

#include <algorithm>

#include "harness/replay/plan.h"
#include "support/error.h"
#include "support/json_span.h"
#include "support/text.h"

namespace elsewise {
namespace {

const std::vector<std::string> kind_names = {"error", "timeout", "empty", "truncated", "stale"};

std::string emptied(const Step& step) {
  const JsonSpan json = JsonSpan::parse(step.result);
  if (json.is_array()) return "[]";
  if (json.is_object()) return "{}";
  return step.result_is_json ? "null" : "";
}

std::string first_half(const std::string& text) {
  std::size_t end = text.size() / 2;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U)
    --end;  // not inside a character
  return text.substr(0, end);
}

/// The tool's latest other answer before this step, to the same arguments if there is one.
std::optional<std::string> earlier_answer(const Run& run, const Step& step) {
  const Step* best = nullptr;
  for (const Step& other : run.steps) {
    const bool fits = other.kind == StepKind::tool && other.name == step.name && other.ended < step.began &&
                      !other.is_error && other.result != step.result;
    if (fits && (best == nullptr || other.arguments == step.arguments || best->arguments != step.arguments))
      best = &other;
  }
  return best != nullptr ? std::optional(best->result) : std::nullopt;
}

}  // namespace

std::string_view name_of(FaultKind kind) { return kind_names.at(static_cast<std::size_t>(kind)); }

std::vector<FaultKind> parse_fault_kinds(const std::vector<std::string>& names) {
  if (names.empty()) throw bad_input("no fault is named", suggest("", kind_names));
  std::vector<FaultKind> kinds;
  for (const std::string& name : names == std::vector<std::string>{"all"} ? kind_names : names) {
    const auto found = std::ranges::find(kind_names, name);
    if (found == kind_names.end())
      throw bad_input("there is no fault '" + name + "'", suggest(name, kind_names) + " Or say 'all'.");
    const auto kind = static_cast<FaultKind>(found - kind_names.begin());
    if (std::ranges::count(kinds, kind) == 0) kinds.push_back(kind);
  }
  return kinds;
}

std::vector<Fault> faults_at(const Run& run, const Step& step, const std::vector<FaultKind>& kinds,
                             const Change& base) {
  if (step.kind != StepKind::tool) return {};
  std::vector<Fault> faults;
  for (const FaultKind kind : kinds) {
    Change change = base;
    change.drop_effects = kind == FaultKind::error && ran_alone(run, step);
    if (kind == FaultKind::error) change.error = "Error: the service is unavailable (503)";
    if (kind == FaultKind::timeout) change.error = "Error: the call timed out after 30 seconds";
    if (kind == FaultKind::empty) change.result = emptied(step);
    if (kind == FaultKind::truncated && step.result.size() > 2) change.result = first_half(step.result);
    if (kind == FaultKind::stale) change.result = earlier_answer(run, step);
    if (change.error || (change.result && change.result != step.result))
      faults.push_back({kind, std::move(change)});
  }
  return faults;
}

}  // namespace elsewise
