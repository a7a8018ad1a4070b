#include <fmt/format.h>

#include "harness/causal/logs/report.h"
#include "harness/causal/logs/target.h"
#include "harness/causal/logs/wording.h"
#include "support/text.h"

namespace elsewise {
namespace {

using enum Standing;

/// What the table shows, and what only the user can add.
ReceiptLine declarable(const std::string& shown, const std::string& declared, const std::string& lacking) {
  if (declared.empty()) return {unresolved, fmt::format("{}; {} not declared", shown, lacking)};
  return {observed, fmt::format("{}; declared: {}", shown, declared)};
}

std::string target_words(const Study& study) {
  const Target& target = *study.question.target;
  std::vector<std::string> parts;
  for (const auto& [label, share] : target_shares(target, study.table))
    parts.push_back(percent(share) + " " + label);
  const std::string source = target.sample ? fmt::format(", from a sample of {}", target.sample->size()) : "";
  return fmt::format("a mix of {} by {}{}, taken to respond as the log's units of each kind do",
                     excerpt(fmt::to_string(fmt::join(parts, ", ")), 200), fmt::join(target.terms, "/"),
                     source);
}

ReceiptLine population(const LogEstimate& result) {
  const Fit& fit = result.fit;
  const Question& question = fit.study.question;
  ReceiptLine line{observed, fmt::format("units like these {} rows", fit.study.size())};
  if (question.estimand == Estimand::att)
    line.text = fmt::format("units like the {} treated rows", result.effect.rows[treated_arm]);
  if (question.target) line = {assumed, target_words(fit.study)};
  if (const std::size_t dropped = fit.without_overlap + fit.trimmed; dropped > 0) {
    line.text += fmt::format("; not the {} left out for want of overlap", dropped);
  }
  if (result.in_other_arms > 0) line.text += fmt::format("; not the {} in other arms", result.in_other_arms);
  if (!question.declared.population.empty()) line.text += "; declared: " + question.declared.population;
  return line;
}

ReceiptLine assignment(const Study& study) {
  const Question& question = study.question;
  if (!question.logged_propensity.empty())
    return {observed, "probabilities logged in " + question.logged_propensity};
  if (question.declared.randomized)
    return {assumed, "declared randomized; the probabilities were not logged"};
  if (question.declared.arose_in_run) {
    return {unresolved,
            "nobody assigned the treatment: it arose during the run, so what the agent had done before may "
            "have caused both it and the outcome"};
  }
  if (question.covariates.empty()) return {unresolved, "not logged, and not declared randomized"};
  return {assumed, fmt::format("probabilities not logged, but {} the covariates",
                               study.strata ? "counted within" : "fitted from")};
}

ReceiptLine adjustment(const Study& study) {
  const Question& question = study.question;
  if (question.covariates.empty() && !question.declared.graph.empty()) {
    return {assumed, "none is needed; " + graph_words(question)};
  }
  if (question.covariates.empty()) {
    return is_identified(question)
               ? ReceiptLine{assumed, "none, as the assignment is known"}
               : ReceiptLine{unresolved,
                             "none: any common cause of treatment and outcome is in the difference"};
  }
  return {assumed,
          fmt::format("{}; taken to be fixed before treatment and to hold every common cause; {}",
                      fmt::join(columns_in(study.table, question.covariates), ", "), graph_words(question))};
}

ReceiptLine overlap(const LogEstimate& result) {
  const Overlap& overlap = result.overlap;
  const double treated = overlap.arms[treated_arm].effective_rows;
  const double control = overlap.arms[control_arm].effective_rows;
  const bool weak =
      treated < 0.1 * result.effect.rows[treated_arm] || control < 0.1 * result.effect.rows[control_arm];
  return {
      weak ? unresolved : observed,
      fmt::format("propensities from {:.3g} to {:.3g}; effectively {:.0f} treated and {:.0f} control rows{}",
                  overlap.propensities.low, overlap.propensities.high, treated, control,
                  weak ? ", so a few rows carry the estimate" : "")};
}

ReceiptLine effect(const LogEstimate& result) {
  const Study& study = result.fit.study;
  const Scale scale(result);
  const bool identified = is_identified(study.question) && assignment(study).standing != unresolved;
  const std::string doubts = result.doubts.empty() ? "" : fmt::format(". {}", fmt::join(result.doubts, " "));
  return {identified && doubts.empty() ? assumed : unresolved,
          fmt::format("{}{}, {} interval {}, by {}{}", scale.difference(result.effect.estimate), scale.unit(),
                      percent(study.question.level), scale.interval(result.effect.interval),
                      method_words(study), identified ? doubts : "; an association only")};
}

ReceiptLine missing(const LogEstimate& result) {
  const Missing& missing = result.missing;
  if (missing.rows() == 0) return {observed, "every row has its treatment and outcome"};
  return {unresolved, fmt::format("{} treated and {} control rows lack the outcome, and {} the treatment; "
                                  "with them the effect lies in {}",
                                  missing.outcomes[treated_arm], missing.outcomes[control_arm],
                                  missing.treatments, Scale(result).interval(missing.bounds))};
}

ReceiptLine interference(const Question& question, const std::string& cluster, std::size_t clusters) {
  const std::string errors = cluster.empty()
                                 ? "rows are taken as independent"
                                 : fmt::format("errors allow for {} clusters by {}", clusters, cluster);
  ReceiptLine line =
      declarable(errors, question.declared.interference, "whether one unit's treatment affects another is");
  if (line.standing == observed) line.standing = assumed;
  return line;
}

}  // namespace

Receipt declared_receipt(const Question& question, const std::string& arms, bool binary,
                         const std::string& cluster, std::size_t clusters) {
  return {
      .arms = declarable(arms, question.declared.arms, "model, prompt and tool versions"),
      .outcome = declarable(fmt::format("the {} of {}", binary ? "rate" : "mean", question.outcome),
                            question.declared.outcome, "its horizon is"),
      .interference = interference(question, cluster, clusters),
  };
}

Receipt receipt_of(const LogEstimate& result) {
  const Study& study = result.fit.study;
  const Question& question = study.question;
  const std::string arms = fmt::format("{} = {} against {}", question.treatment,
                                       result.arm_labels[treated_arm], result.arm_labels[control_arm]);
  Receipt receipt = declared_receipt(question, arms, study.binary, study.cluster, study.clusters.size());
  receipt.population = population(result);
  receipt.assignment = assignment(study);
  receipt.adjustment = adjustment(study);
  receipt.overlap = overlap(result);
  receipt.effect = effect(result);
  receipt.missing = missing(result);
  return receipt;
}

}  // namespace elsewise
