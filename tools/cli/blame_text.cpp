#include "tools/cli/blame_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "harness/experiment/lab_report.h"
#include "support/text.h"
#include "tools/cli/run_text.h"

namespace elsewise {
namespace {

using blame::Cause;
using blame::CurvePoint;
using blame::Limit;
using blame::Report;
using blame::Verdict;

std::string out_of(const blame::Count& count) { return fmt::format("{} of {}", count.failed, count.total()); }

std::string bar(double share) {
  constexpr int width = 20;
  std::string text;
  for (int i = 0; i < width; ++i) text += i < std::lround(share * width) ? "█" : "░";
  return text;
}

/// The points that rest on the most trials, in order.
std::vector<CurvePoint> firmest(std::vector<CurvePoint> curve) {
  constexpr std::size_t most_rows = 16;
  std::ranges::sort(curve, {},
                    [](const CurvePoint& point) { return std::pair(-point.count.total(), point.keep); });
  curve.resize(std::min(curve.size(), most_rows));
  std::ranges::sort(curve, {}, &CurvePoint::keep);
  return curve;
}

std::string curve_text(const Report& report) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& [keep, count, interval] : firmest(report.diagnosis.curve)) {
    const bool is_blamed = std::ranges::count(report.diagnosis.causes, keep, &Cause::step) > 0;
    rows.push_back({keep == 0 ? "the start" : excerpt(report.label(keep), 40), bar(count.failure_rate()),
                    out_of(count), is_blamed ? "◀" : ""});
  }
  return rows.empty() ? "" : "\nHow often it fails when run again from just after:\n" + columns(rows);
}

/// Both texts from a little before where they part, since long results often differ only deep inside.
std::string from_difference(const std::string& text, const std::string& other) {
  constexpr std::ptrdiff_t lead_in = 40;
  constexpr std::size_t width = 160;
  auto start = std::ranges::mismatch(text, other).in1 - text.begin() - lead_in;
  if (text.size() <= width || start <= 0) return excerpt(text, width);
  while (start > 0 && (text[start] & 0xC0) == 0x80) --start;  // not in the middle of a character
  return "…" + excerpt(text.substr(start), width);
}

std::string content_text(const Report& report, const Cause& cause) {
  constexpr std::size_t most_alternatives = 3;
  const Step& step = report.subject.recorded(cause.step);
  const std::string recorded = step_content(step);
  std::vector<std::vector<std::string>> rows;
  if (step.kind == StepKind::tool)
    rows.push_back({"call", excerpt(fmt::format("{}({})", step.name, step.arguments), 160)});
  const auto shown = std::span(cause.instead).first(std::min(cause.instead.size(), most_alternatives));
  const auto content = [&](const blame::Alternative& other) {
    return step_content(report.subject.pinned({cause.step, other.answer}));
  };
  rows.push_back({"recorded", from_difference(recorded, shown.empty() ? "" : content(shown.front()))});
  for (const blame::Alternative& other : shown)
    rows.push_back({counted(other.times, "passing rerun"), from_difference(content(other), recorded)});
  return columns(rows);
}

std::string cause_text(const Report& report, const Cause& cause) {
  constexpr std::array bases = {"Keeping {}", "Keeping {}", "With the later fault repeated, keeping {}",
                                "With the earlier fault repaired, repeating {}",
                                "Keeping the recorded answer at {}"};
  const std::string doing =
      fmt::format(fmt::runtime(bases.at(static_cast<std::size_t>(cause.basis))), report.label(cause.step));
  std::string text = fmt::format(
      "\n{} raises the chance of failure by {:.0f} points, {:.3g}% interval [{:+.0f}, {:+.0f}].\n", doing,
      100 * cause.estimate, 100 * cause.level, 100 * cause.interval.low, 100 * cause.interval.high);
  text += fmt::format("On fresh seeds {} trials failed with it, and {} without.", out_of(cause.with),
                      out_of(cause.without));
  if (cause.share < 1) text += fmt::format(" Its share of the blame is about {:.0f}%.", 100 * cause.share);
  if (!cause.batch.empty())
    text += fmt::format("\nIt ran beside step {}, and the trials do not tell them apart.",
                        fmt::join(cause.batch, " and step "));
  return text + '\n' + content_text(report, cause);
}

std::string repair_text(const Report& report, const std::optional<blame::Repair>& repair) {
  if (!repair) return "";
  const char* what =
      repair->attempt.setup.pins.empty()
          ? "Changing the step's answer alone did not pass, so look at its side effects and at random draws\n"
            "just before it. This rerun from before it passed"
          : "The smallest repair found, which passed";
  return fmt::format("\n{} as run {}:\n  {}\n", what, repair->run, report.command_for(*repair));
}

/// What to do about a standing fault that nothing was found to repair.
std::string standing_text(const Report& report) {
  const blame::Diagnosis& diagnosis = report.diagnosis;
  const bool is_doomed = diagnosis.verdict == Verdict::doomed;
  if (diagnosis.limit != Limit::none || (is_doomed ? diagnosis.repair : diagnosis.standing_repair)) return "";
  std::string text;
  if (is_doomed) {
    text = "\nRerunning cannot find such a fault.";
  } else if (diagnosis.verdict == Verdict::step &&
             diagnosis.causes.front().without.failure_rate() > blame::mostly) {
    text = "\nMost reruns from before that step fail too: it is a habit, or a standing fault leads to it.";
  }
  if (diagnosis.candidates > 0)
    text += fmt::format("\nNo candidate answer was seen to help ({} tried).", diagnosis.candidates);
  if (text.empty()) return "";
  text += "\nSay what a step should have answered with --try STEP=TEXT, or record a run that passes.\n";
  const std::string& complaint = report.subject.complaint();
  if (is_doomed && !complaint.empty())
    text += "Check that the grader works, too. It printed:\n" + complaint + '\n';
  return text;
}

std::string flaky_text(const Report& report) {
  const auto whole =
      std::ranges::find(report.diagnosis.curve, std::ssize(report.subject.steps()), &CurvePoint::keep);
  if (whole == report.diagnosis.curve.end() || whole->count.passed == 0) return "";
  return fmt::format(
      "\nWith every step exactly as recorded, the run passed {} times in {}. The grader, or what the agent\n"
      "does after its last step, is not repeatable.\n",
      whole->count.passed, whole->count.total());
}

std::string limit_text(const Report& report) {
  const blame::Diagnosis& diagnosis = report.diagnosis;
  if (diagnosis.limit == Limit::none) return "";
  constexpr std::array reasons = {
      "", "The budget does not cover the rest; the same command with a larger --budget goes on from here",
      "It reached --max-trials; the same command with more goes on from here", "Too many trials broke",
      "It was interrupted; the same command goes on from here"};
  std::string text = fmt::format("\n{}.\n", reasons.at(static_cast<std::size_t>(diagnosis.limit)));
  if (diagnosis.verdict != Verdict::inconclusive)
    text += "What is confirmed stands, but there may be further causes or a smaller repair.\n";
  if (const auto& steps = diagnosis.narrowed) {
    text += steps->first == steps->second
                ? fmt::format("The search suspects {}, unconfirmed.\n", report.label(steps->first))
                : fmt::format("The search suspects one of steps {} to {}.\n", steps->first, steps->second);
  }
  if (diagnosis.more_calls > 0) {
    text += fmt::format("An answer would take roughly {} more, or --budget {} in all.\n",
                        counted(diagnosis.more_calls, "model call"),
                        diagnosis.model_calls + diagnosis.more_calls);
  }
  return text;
}

}  // namespace

std::string blame_text(const Report& report) {
  std::string text = report.summary() + '\n' + curve_text(report);
  for (const Cause& cause : report.diagnosis.causes) text += cause_text(report, cause);
  text += repair_text(report, report.diagnosis.repair);
  for (const Cause& cause : report.diagnosis.standing) text += cause_text(report, cause);
  text += repair_text(report, report.diagnosis.standing_repair) + standing_text(report) + flaky_text(report) +
          limit_text(report);
  return fmt::format("{}\nVerdict: {}, after {}.\n{}\n{}", text, name_of(report.diagnosis.verdict),
                     counted(report.diagnosis.trials, "trial"), lab_text(report.subject.lab()),
                     receipt_text(report.receipt()));
}

}  // namespace elsewise
