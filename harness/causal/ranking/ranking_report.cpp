#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "harness/causal/ranking/ranking_value.h"
#include "harness/causal/receipt.h"
#include "support/text.h"

namespace elsewise {
namespace {

const char* metric_text(RankMetric metric) {
  return metric == RankMetric::dcg ? "DCG of relevant items (higher is better)"
                                   : "sum of the ranks of relevant items (lower is better)";
}

std::string examination_text(const RankingQuestion& question) {
  if (question.examination_power) return fmt::format("declared as 1 / rank^{}", *question.examination_power);
  if (!question.examination.empty()) return fmt::format("as given in '{}'", question.examination);
  return fmt::format("estimated from swaps away from '{}', which must be random, and taken as 1 at the top",
                     question.original_rank);
}

Receipt receipt_of(const RankingQuestion& question, const RankingValue& value) {
  return {
      .population = {Standing::observed, fmt::format("{} of the log", counted(value.queries, "list"))},
      .arms = {Standing::observed, fmt::format("the ranking in '{}' against the one in '{}'",
                                               question.target_rank, question.rank)},
      .outcome = {Standing::assumed, fmt::format("{}; an item is relevant if it is clicked when looked at",
                                                 metric_text(question.metric))},
      .assignment = {Standing::assumed, "the chance of a look is " + examination_text(question)},
      .adjustment = {Standing::assumed,
                     "each click is divided by that chance; a rank must not change what a look decides"},
      .overlap = {Standing::observed,
                  fmt::format("every item was shown; the least chance of a look is {:.3g}",
                              value.least_examination)},
      .effect = {Standing::assumed, "the new ranking scores " + estimate_text(value.target, question.level)},
      .missing =
          value.missing_clicks == 0
              ? ReceiptLine{Standing::observed, "every row says whether it was clicked"}
              : ReceiptLine{Standing::unresolved,
                            fmt::format("{} without a value for '{}'; the estimate counts no click, and the "
                                        "interval allows either",
                                        counted(value.missing_clicks, "row"), question.click)},
      .interference = {Standing::unresolved, "one item may draw clicks from another, or end the search"}};
}

}  // namespace

Json ranking_json(const RankingQuestion& question, const RankingValue& value) {
  Json json = estimate_json(value.target);
  json.update({{"metric", question.metric == RankMetric::dcg ? "dcg" : "rank-sum"},
               {"n", value.rows},
               {"queries", value.queries},
               {"missing", value.missing_clicks},
               {"naive", value.naive},
               {"logged", estimate_json(value.logged)},
               {"gain", estimate_json(value.gain)}});
  if (!value.examination.empty()) json["examination"] = value.examination;
  json["receipt"] = receipt_json(receipt_of(question, value));
  return json;
}

std::string ranking_text(const RankingQuestion& question, const RankingValue& value) {
  std::string text =
      fmt::format("The ranking in '{}', by the {}\n", question.target_rank, metric_text(question.metric));
  text += comparison_text(value.target, value.logged, value.gain, question.level);
  text += fmt::format("\nWith clicks taken at face value it would score {:.4g}.\n", value.naive);
  if (!value.examination.empty()) {
    text +=
        fmt::format("The chance of a look, from the top down: {:.2f}\n", fmt::join(value.examination, " "));
  }
  return text + '\n' + receipt_text(receipt_of(question, value));
}

}  // namespace elsewise
