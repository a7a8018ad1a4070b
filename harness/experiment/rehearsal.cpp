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

constexpr const char* the_exit_status = "the exit status";

/// What differed from the recording: a step's answer, a final file, or one of the two above.
using Observable = std::variant<int, fs::path, std::string_view>;
using Differences = std::map<Observable, std::string>;

/// Wider than `blames_sandbox`, since here the same call is known to have worked outside.
bool reads_like_sandbox_failure(const std::string& text) {
  constexpr std::array phrases = {"connection refused", "econnrefused", "name resolution",
                                  "permission denied", "operation not permitted"};
  const std::string lowered = lower(text);
  return blames_sandbox(text) || std::ranges::any_of(phrases, [&](const char* phrase) {
           return lowered.find(phrase) != std::string::npos;
         });
}

const Step& step_numbered(const Run& run, int number) {
  return *std::ranges::find(run.steps, number, &Step::number);
}

/// Git's own files hold inode numbers and times, and a log holds process ids; neither is the agent's work.
bool is_bookkeeping(const fs::path& file) {
  return file.extension() == ".log" || std::ranges::find(file, ".git") != file.end();
}

/// Sets reruns beside the recording.
struct Comparer {
  Store& store;
  const Run& recording;
  const Tolerance& tolerance;
  std::set<std::string> drifting;  // tools and files in which only volatile text moved

  /// The part of a text that should not vary, or nothing if that is as it was recorded.
  std::optional<std::string> steady_difference(const std::string& name, std::string_view recorded,
                                               std::string_view now) {
    std::string steady = without_volatile(now);
    if (steady != without_volatile(recorded) ||
        (tolerance.code_may_differ && has_another_fixed_date(recorded, now)))
      return steady;
    drifting.insert(name);
    return std::nullopt;
  }

  void add_files(std::size_t folder, const Rerun& rerun, Differences& found) {
    const Hash& before = recording.final.folders[folder];
    const Hash& now = rerun.run.final.folders[folder];
    for (const FileChange& change : diff_snapshots(store, before, now)) {
      if (change.kind == FileKind::folder || is_bookkeeping(change.path)) continue;
      const fs::path name = folder == 0 ? change.path : recording.launch.folders[folder] / change.path;
      const auto old_bytes = read_snapshot_file(store, before, change.path);
      auto new_bytes = read_snapshot_file(store, now, change.path);
      if (change.kind == FileKind::file && old_bytes && new_bytes && old_bytes != new_bytes &&
          new_bytes->size() < max_masked_file_bytes) {
        new_bytes = steady_difference(name, *old_bytes, *new_bytes);
        if (!new_bytes) continue;
      }
      found[name] = new_bytes ? sha256(*new_bytes).hex() : "";
    }
  }

  Differences operator()(const Rerun& rerun) {
    Differences found;
    for (const auto& [number, answer] : rerun.findings.other_answers) {
      const Step& step = step_numbered(recording, number);
      const auto steady = answer.is_error == step.is_error
                              ? steady_difference(step.name, step.result, answer.text)
                              : answer.text;
      if (steady) found[number] = *steady;
    }
    const RunInfo& then = recording.info;
    const RunInfo& now = rerun.run.info;
    if (then.ending != Ending::exited || now.ending != Ending::exited) return found;
    for (std::size_t i = 0; i < recording.final.folders.size(); ++i) add_files(i, rerun, found);
    if (then.exit_status != now.exit_status)
      found[std::string_view(the_exit_status)] = std::to_string(now.exit_status);
    // A grader that asks a model is not run to its end in a rehearsal.
    const bool comparable = then.outcome && (now.outcome || !has_grader(rerun.run.launch));
    if (comparable && then.outcome->passed != (now.outcome && now.outcome->passed))
      found[std::string_view(the_outcome)] = "";
    return found;
  }
};

std::string name_of(const Run& recording, const Observable& what) {
  if (const int* number = std::get_if<int>(&what)) return step_numbered(recording, *number).name;
  const fs::path* file = std::get_if<fs::path>(&what);
  return file != nullptr ? file->string() : std::string(std::get<std::string_view>(what));
}

/// What varies together: calls of a tool with the same arguments, and a file that is there or not with the
/// others of its type in its folder, as when its name is random. A shell is not noisy because `date` is.
std::string source_of(const Run& recording, const Observable& what, const Differences& first) {
  if (const int* number = std::get_if<int>(&what))
    return name_of(recording, what) + step_numbered(recording, *number).arguments;
  const fs::path* file = std::get_if<fs::path>(&what);
  if (file != nullptr && (!first.contains(what) || first.at(what).empty()))
    return (file->parent_path() / "*").string() + file->extension().string();
  return name_of(recording, what);
}

std::optional<Divergence> divergence_of(const Run& recording, const Rerun& rerun) {
  const RunInfo& info = rerun.run.info;
  const int step = rerun.findings.diverged_at;
  if (info.ending == Ending::interrupted) throw refusal("it was interrupted");
  // A recording that was cut short is reproduced once all of it has been.
  const bool outran = recording.info.ending != Ending::exited && step > step_count(recording);
  if (info.ending == Ending::exited || outran) return std::nullopt;
  if (info.ending == Ending::broken) throw refusal(info.problem);
  return Divergence{step, info.problem, rerun.output};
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
  names.insert(changed_files.begin(), changed_files.end());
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
  if (exit_status_changed)
    return Divergence{0, "every step matched, but the agent's exit status differs", output};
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

  return std::nullopt;
}

Rehearsal rehearse(Store& store, const Run& recording, const std::function<Rerun()>& rerun,
                   const Tolerance& tolerance) {
  const Rerun first = rerun();
  Rehearsal result{.divergence = divergence_of(recording, first),
                   .drift = first.findings.drift,
                   .outcome = first.run.info.outcome,
                   .output = first.output};
  Comparer compare{store, recording, tolerance};
  const Differences at_first = compare(first);
  Differences steady = at_first;
  // A tool that cannot work here has changed, however its error varies.
  const auto is_undecided = [&](const auto& entry) {
    const int* number = std::get_if<int>(&entry.first);
    return number == nullptr || !changed_answer(step_numbered(recording, *number), first.findings).now_fails;
  };
  std::set<std::string> varying;
  for (int tries = 1;; ++tries) {
    std::erase_if(steady, [&](const auto& entry) {
      const std::string name = name_of(recording, entry.first);
      const bool is_noisy =
          is_undecided(entry) && (varying.contains(source_of(recording, entry.first, at_first)) ||
                                  std::ranges::find(tolerance.noisy, name) != tolerance.noisy.end());
      if (is_noisy) result.noisy.insert(name);
      return is_noisy;
    });
    if (tries == max_tries || result.divergence || std::ranges::none_of(steady, is_undecided)) break;
    const Rerun next = rerun();
    result.divergence = divergence_of(recording, next);
    if (result.divergence) break;
    const Differences again = compare(next);
    for (const auto& [what, value] : at_first) {
      if (!again.contains(what) || again.at(what) != value)
        varying.insert(source_of(recording, what, at_first));
    }
    for (const auto& [what, value] : again) {
      if (!at_first.contains(what)) varying.insert(source_of(recording, what, at_first));
    }
  }

  result.noisy.merge(compare.drifting);
  for (const auto& [host, tools] : first.findings.blocked) result.harmless_hosts.insert(host);
  for (const auto& [what, value] : steady) {
    if (const int* number = std::get_if<int>(&what)) {
      result.changed.push_back(changed_answer(step_numbered(recording, *number), first.findings));
      result.harmless_hosts.erase(result.changed.back().blocked_host);
    }
    if (const auto* file = std::get_if<fs::path>(&what)) result.changed_files.push_back(*file);
    result.outcome_changed |= name_of(recording, what) == the_outcome;
    result.exit_status_changed |= name_of(recording, what) == the_exit_status;
  }
  return result;
}

}  // namespace elsewise
