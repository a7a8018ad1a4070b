#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "harness/causal/logs/wording.h"
#include "harness/experiment/crosscheck.h"
#include "harness/experiment/effect_report.h"
#include "harness/experiment/imported.h"
#include "harness/experiment/lab_report.h"
#include "support/text.h"

namespace elsewise {
namespace {

std::string points(const Contrast& contrast) { return fmt::format("{:+.1f}", 100 * contrast.estimate); }

std::string in_full(const Contrast& contrast) {
  return points(contrast) + " points " + in_points(contrast.interval);
}

Json json_of(const Contrast& contrast) {
  return {{"estimate", contrast.estimate}, {"interval", {contrast.interval.low, contrast.interval.high}}};
}

std::string verdict_text(const Crosscheck& result) {
  switch (result.agreement) {
    case Agreement::agree:
      return fmt::format("They agree: the adjusted estimate less the replays' is {}.",
                         in_full(result.adjusted_gap));
    case Agreement::hidden_confounding:
      return fmt::format(
          "They disagree: the adjusted estimate less the replays' is {}. Given their runs' own treatment, "
          "replays passed about as often as the runs did ({}), so the likelier cause is a confounder that "
          "the log does not hold.",
          in_full(result.adjusted_gap), in_full(result.infidelity));
    case Agreement::unfaithful_replay:
      return fmt::format(
          "The replays are not faithful: given their runs' own treatment, their pass rate differs from the "
          "runs' by {}. The model, the tools or the grader is not what the log had, so the replays cannot "
          "check the log.",
          in_full(result.infidelity));
    case Agreement::undecided:
      break;
  }
  if (!result.replays.decided()) return "Undecided: the replays did not finish.";
  return fmt::format(
      "Undecided: the adjusted estimate less the replays' is {}, which neither shows a gap nor rules out a "
      "large one. A larger --sample reuses these trials.",
      in_full(result.adjusted_gap));
}

ReceiptLine both(const ReceiptLine& log, const ReceiptLine& replays) {
  return {std::max(log.standing, replays.standing),
          fmt::format("log: {}. replays: {}", log.text, replays.text)};
}

Receipt receipt_of(Lab& lab, const Crosscheck& result) {
  const Receipt& log = result.log.receipt;
  const Receipt replays = effect_receipt(lab, result.replays);
  Receipt receipt;
  for (const auto line : {&Receipt::outcome, &Receipt::assignment, &Receipt::adjustment, &Receipt::overlap,
                          &Receipt::missing, &Receipt::interference}) {
    receipt.*line = both(log.*line, replays.*line);
  }
  const auto& labels = result.log.arm_labels;
  const std::size_t treated = result.on_untreated ? control_arm : treated_arm;
  receipt.arms =
      both({Standing::assumed,
            fmt::format("{} = {} against {}, taken to be what the replays' change does",
                        result.log.fit.study.question.treatment, labels[treated], labels[1 - treated])},
           replays.arms);
  receipt.population = {
      Standing::observed,
      fmt::format("runs like these {}{}, of which {} were drawn at random and replayed", result.population,
                  result.on_untreated ? " untreated ones" : "", result.replays.subjects.size())};
  if (result.agreement == Agreement::hidden_confounding) {
    receipt.adjustment.standing = Standing::unresolved;
    receipt.adjustment.text += ". The replays contradict the log's assumption";
  }
  receipt.effect = {result.agreement == Agreement::agree ? Standing::assumed : Standing::unresolved,
                    fmt::format("naive {}; adjusted {}; replayed {}", in_full(result.naive),
                                in_full(result.adjusted), in_full(result.replayed))};
  return receipt;
}

}  // namespace

Json crosscheck_json(Lab& lab, const Crosscheck& result) {
  constexpr std::array verdicts = {"agree", "hidden_confounding", "unfaithful_replay", "undecided"};
  Json json = {{"verdict", verdicts.at(static_cast<std::size_t>(result.agreement))},
               {"summary", verdict_text(result)},
               {"naive", json_of(result.naive)},
               {"adjusted", json_of(result.adjusted)},
               {"replay", effect_json(lab, result.replays)},
               {"naive_gap", json_of(result.naive_gap)},
               {"adjusted_gap", json_of(result.adjusted_gap)},
               {"infidelity", json_of(result.infidelity)},
               {"population", result.on_untreated ? "untreated" : "all"},
               {"n", result.log.fit.study.size()},
               {"sample", result.replays.subjects.size()},
               {"model_calls", lab.spent().calls},
               {"receipt", receipt_json(receipt_of(lab, result))}};
  json["replay"].erase("receipt");
  return json;
}

std::string crosscheck_text(Lab& lab, const Crosscheck& result) {
  const Study& study = result.log.fit.study;
  const std::string logged = counted(static_cast<long long>(study.size()), "logged run");
  const auto row = [](const char* name, const Contrast& contrast, const std::string& basis) {
    return std::vector<std::string>{name, points(contrast), in_points(contrast.interval), basis};
  };
  std::string text =
      fmt::format("The effect of {} on {}{}\n\n", study.question.treatment, study.question.outcome,
                  result.on_untreated ? ", in the untreated runs" : "");
  text +=
      columns({{"", "points", percent(study.question.level) + " interval", "from"},
               row("naive", result.naive, logged),
               row("adjusted", result.adjusted,
                   fmt::format("the same, adjusted for {}",
                               study.question.covariates.empty()
                                   ? "nothing"
                                   : fmt::to_string(fmt::join(study.question.covariates, ", ")))),
               row("replayed", result.replayed,
                   fmt::format("{}, on a random {} of them", counted(std::ssize(result.replays.sets), "pair"),
                               result.replays.subjects.size()))});
  text += '\n' + paragraph(verdict_text(result));
  if (const auto note = continuation_note(*result.replays.subjects.front())) text += paragraph(*note);
  if (const auto output = grader_warning(result.replays))
    text += "Every trial failed. Check that the grader works; it printed:\n" + *output + '\n';
  return text + lab_text(lab) + '\n' + receipt_text(receipt_of(lab, result));
}

}  // namespace elsewise
