#include "harness/experiment/rehearsal.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <variant>

#include "harness/replay/session/volatile_text.h"
#include "snapshots/snapshot.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

/// A fair coin shows the same wrong side this many times in a row once in 64.
constexpr int max_tries = 6;
constexpr std::size_t max_masked_file_bytes = 1 << 20;
constexpr const char* the_outcome = "the outcome";

/// What differed from the recording: a step's answer, a final file, or the outcome.
using Observable = std::variant<int, fs::path, std::monostate>;
using Differences = std::map<Observable, std::string>;

bool reads_like_sandbox_failure(const std::string& text) {
  constexpr std::array phrases = {"read-only file system",  "readonly database", "network is unreachable",
                                  "connection refused",     "name resolution",   "permission denied",
                                  "econnrefused",           "enetunreach",       "erofs",
                                  "operation not permitted"};
  const std::string lowered = lower(text);
  return std::ranges::any_of(phrases,
                             [&](const char* phrase) { return lowered.find(phrase) != std::string::npos; });
}

const Step& step_numbered(const Run& run, int number) {
  return *std::ranges::find(run.steps, number, &Step::number);
}

/// A difference in volatile text alone is none, but its tool or file is named in `drifting`.
Differences differences_in(Store& store, const Run& recording, const Rerun& rerun,
                           std::set<std::string>& drifting) {
  Differences found;
  for (const auto& [number, answer] : rerun.findings.other_answers) {
    const Step& step = step_numbered(recording, number);
    std::string steady = without_volatile(answer.text);
    if (steady == without_volatile(step.result) && answer.is_error == step.is_error) {
      drifting.insert(step.name);
    } else {
      found[number] = std::move(steady);
    }
  }
  const bool ran_to_end = recording.info.ending == Ending::exited;
  for (std::size_t i = 0; ran_to_end && i < recording.final.folders.size(); ++i) {
    const Hash& before = recording.final.folders[i];
    const Hash& now = rerun.run.final.folders[i];
    for (const FileChange& change : diff_snapshots(store, before, now)) {
      const fs::path name = i == 0 ? change.path : recording.launch.folders[i] / change.path;
      const auto old_bytes = read_snapshot_file(store, before, change.path);
      const auto new_bytes = read_snapshot_file(store, now, change.path);
      const bool comparable =
          old_bytes && new_bytes && new_bytes->size() < max_masked_file_bytes && old_bytes != new_bytes;
      if (comparable && change.kind == FileKind::file &&
          without_volatile(*old_bytes) == without_volatile(*new_bytes)) {
        drifting.insert(name);
      } else if (change.kind != FileKind::folder) {
        found[name] = sha256(new_bytes.value_or("")).hex();
      }
    }
  }
  const auto passed = [](const RunInfo& info) { return info.outcome && info.outcome->passed; };
  if (ran_to_end && recording.info.outcome && passed(recording.info) != passed(rerun.run.info))
    found[std::monostate()] = "";
  return found;
}

std::string name_of(const Run& recording, const Observable& what) {
  if (const int* number = std::get_if<int>(&what)) return step_numbered(recording, *number).name;
  return std::holds_alternative<fs::path>(what) ? std::get<fs::path>(what).string() : the_outcome;
}

std::optional<Divergence> divergence_of(const Run& recording, const Rerun& rerun) {
  const Findings& findings = rerun.findings;
  if (findings.ending == Ending::interrupted) throw refusal("it was interrupted");
  // A recording that was cut short is reproduced once all of it has been.
  const bool outran = recording.info.ending != Ending::exited && findings.diverged_at > step_count(recording);
  if (findings.ending == Ending::exited || outran) return std::nullopt;
  if (findings.ending == Ending::broken) throw refusal(findings.problem);
  return Divergence{findings.diverged_at, findings.problem, rerun.output};
}

ChangedAnswer changed_answer(const Step& step, const Findings& findings) {
  const ToolValue& now = findings.other_answers.at(step.number);
  ChangedAnswer changed{step.number, step.name, first_difference(step.result, now.text)};
  for (const auto& [host, tools] : findings.blocked) {
    if (tools.contains(step.name)) changed.blocked_host = host;
  }
  changed.now_fails = !changed.blocked_host.empty() ||
                      (reads_like_sandbox_failure(now.text) && !reads_like_sandbox_failure(step.result));
  return changed;
}

}  // namespace

std::string Divergence::text() const {
  const std::string printed(trim(agent_output));
  return (step > 0 ? fmt::format("at step {}, ", step) : "") + reason +
         (printed.empty() ? "" : "\nThe agent printed:\n" + printed);
}

std::set<std::string> Rehearsal::changed_names() const {
  std::set<std::string> names;
  for (const ChangedAnswer& answer : changed) names.insert(answer.tool);
  if (outcome_changed) names.insert(the_outcome);
  return names;
}

std::optional<Divergence> Rehearsal::difference(const Run& recording) const {
  if (!changed.empty() && (!divergence || changed.front().step < divergence->step)) {
    const ChangedAnswer& first = changed.front();
    const std::string host =
        first.blocked_host.empty() ? "" : ", having tried to reach " + first.blocked_host;
    return Divergence{first.step, fmt::format("{} answers differently{}\n{}", first.tool, host, first.diff)};
  }
  if (divergence) return divergence;
  if (!changed_files.empty()) {
    return Divergence{
        0, fmt::format(
               "every step matched, but {} ended differently{}", changed_files.front().string(),
               changed_files.size() > 1 ? ", with " + counted(changed_files.size() - 1, "other file") : "")};
  }
  if (outcome_changed) {
    return Divergence{
        0, fmt::format("every step matched, but the run no longer {}\n{}",
                       recording.info.outcome->passed ? "passes" : "fails", outcome ? outcome->detail : "")};
  }
  if (exit_status_changed) return Divergence{0, "every step matched, but the agent's exit status differs"};
  return std::nullopt;
}

Rehearsal rehearse(Store& store, const Run& recording, const std::function<Rerun()>& rerun,
                   const std::vector<std::string>& declared_noisy) {
  const Rerun first = rerun();
  Rehearsal result{.divergence = divergence_of(recording, first),
                   .drift = first.findings.drift,
                   .outcome = first.run.info.outcome};
  result.exit_status_changed =
      recording.info.ending == Ending::exited && first.run.info.exit_status != recording.info.exit_status;
  // Kept apart until the end: a shell that stamps every answer may also have stopped working.
  std::set<std::string> drifting;
  Differences steady = differences_in(store, recording, first, drifting);
  if (result.divergence)
    std::erase_if(steady, [](const auto& entry) { return !std::holds_alternative<int>(entry.first); });
  // A tool that cannot work here has changed, however its error varies.
  const auto fails_here = [&](const Observable& what) {
    const int* number = std::get_if<int>(&what);
    return number != nullptr && changed_answer(step_numbered(recording, *number), first.findings).now_fails;
  };
  const auto is_undecided = [&](const auto& entry) { return !fails_here(entry.first); };
  for (int tries = 1;; ++tries) {
    std::erase_if(steady, [&](const auto& entry) {
      const std::string name = name_of(recording, entry.first);
      if (std::ranges::find(declared_noisy, name) != declared_noisy.end()) result.noisy.insert(name);
      return result.noisy.contains(name) && is_undecided(entry);
    });
    if (tries == max_tries || result.divergence || std::ranges::none_of(steady, is_undecided)) break;
    const Rerun next = rerun();
    result.divergence = divergence_of(recording, next);
    if (result.divergence) break;
    const Differences again = differences_in(store, recording, next, drifting);
    for (const auto& [what, value] : steady) {
      if (!again.contains(what) || again.at(what) != value) result.noisy.insert(name_of(recording, what));
    }
  }

  result.noisy.merge(drifting);
  for (const auto& [host, tools] : first.findings.blocked) result.harmless_hosts.insert(host);
  for (const auto& [what, value] : steady) {
    if (const int* number = std::get_if<int>(&what)) {
      result.changed.push_back(changed_answer(step_numbered(recording, *number), first.findings));
      result.harmless_hosts.erase(result.changed.back().blocked_host);
    }
    if (const auto* file = std::get_if<fs::path>(&what)) result.changed_files.push_back(*file);
    result.outcome_changed |= std::holds_alternative<std::monostate>(what);
  }
  return result;
}

}  // namespace elsewise
