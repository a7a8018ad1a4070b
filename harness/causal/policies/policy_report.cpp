#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "harness/causal/policies/given_policy.h"
#include "harness/causal/policies/policy_value.h"
#include "harness/causal/receipt.h"
#include "support/text.h"

namespace elsewise {
namespace {

bool ratios_too_high(const PolicyValue& value) { return value.mean_ratio.interval.low > 1 + 1e-9; }

std::vector<std::string> warnings_of(const PolicyValue& value) {
  std::vector<std::string> warnings;
  if (ratios_too_high(value)) {
    warnings.push_back(
        fmt::format("The weights average {:.2f} where they should average 1: the logging "
                    "probabilities are wrong, and the estimate rests on the reward model.",
                    value.mean_ratio.estimate));
  }
  if (value.weights.effective_size < 30) {
    warnings.push_back(fmt::format("The log is worth only {:.0f} observations of this policy.",
                                   value.weights.effective_size));
  }
  return warnings;
}

std::string context_text(const PolicyQuestion& question) {
  return question.context.empty() ? "no context" : fmt::format("{}", fmt::join(question.context, ", "));
}

ReceiptLine assignment_line(const PolicyQuestion& question, const PolicyValue& value) {
  if (ratios_too_high(value)) return {Standing::unresolved, "the probabilities do not fit the actions taken"};
  if (!question.is_logging_fitted()) return {Standing::observed, "probabilities as the log gives them"};
  if (question.context.empty())
    return {Standing::assumed, "declared random, with the same shares in every row"};
  return {Standing::assumed, fmt::format("fitted on {}; nothing else may affect both action and reward",
                                         context_text(question))};
}

ReceiptLine missing_line(const PolicyValue& value) {
  if (value.missing_rewards == 0) return {Standing::observed, "every row has a reward"};
  return {
      Standing::unresolved,
      fmt::format(
          "{} without a reward; the estimate takes the model's, and the interval allows any from {} to {}",
          counted(value.missing_rewards, "row"), value.reward_range.low, value.reward_range.high)};
}

std::map<std::string, double> action_shares(const Column& choices) {
  const Groups groups = group_by(choices.values);
  Values counts(groups.size());
  for (const Row group : groups.of_row) ++counts[group];
  std::map<std::string, double> shares;
  for (Row group = 0; group < groups.size(); ++group) {
    shares[choices.spell(choices.values[groups.first[group]])] = counts[group] / choices.values.size();
  }
  return shares;
}

std::string learned_text(const LearnedPolicy& learned) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(learned.rule.size());
  for (const auto& [stratum, action] : learned.rule)
    rows.push_back({stratum.empty() ? "always" : stratum, action});
  if (!rows.empty()) return "\nThe learned policy\n" + columns(rows);
  for (const auto& [action, share] : action_shares(learned.choices)) {
    rows.push_back({action, fmt::format("{:.1f}% of rows", 100 * share)});
  }
  return "\nThe learned policy (--output writes its choice for each row)\n" + columns(rows);
}

Receipt receipt_of(const PolicyQuestion& question, const PolicyValue& value) {
  const bool has_episodes = !question.episode.empty();
  std::string population = counted(value.episodes, has_episodes ? "episode" : "decision") + " of the log";
  if (value.learned) population += ", held out while the policy was learned from the rest";
  const bool sees_all_actions = question.taken_probability.empty();
  return {
      .population = {Standing::observed, population},
      .arms = {Standing::unresolved,
               fmt::format("{} against the logged policy; what each value of '{}' stands for "
                           "(model, prompt, tools) is not declared",
                           describe(question.target), question.action)},
      .outcome = {Standing::observed, has_episodes
                                          ? fmt::format("the sum of '{}' over an episode, discounted by {}",
                                                        question.reward, question.discount)
                                          : fmt::format("'{}' as logged", question.reward)},
      .assignment = assignment_line(question, value),
      .adjustment = {Standing::assumed,
                     "importance weights, and a reward model " +
                         (question.reward_model.empty() ? "fitted on " + context_text(question)
                                                        : "given by you") +
                         "; one of the two must be right"},
      .overlap = {sees_all_actions ? Standing::observed : Standing::assumed,
                  fmt::format(
                      "effective size {:.0f}, largest weight {:.3g}, mean weight {:.2f}{}",
                      value.weights.effective_size, value.weights.largest, value.weights.mean,
                      sees_all_actions ? "" : "; the log does not say which other actions were possible")},
      .effect = {ratios_too_high(value) ? Standing::unresolved : Standing::assumed,
                 fmt::format("value {}, doubly robust", estimate_text(value.estimates.dr, question.level))},
      .missing = missing_line(value),
      .interference = {Standing::unresolved,
                       "the new policy may change who comes, or share a budget or a queue"}};
}

}  // namespace

Json policy_json(const PolicyQuestion& question, const PolicyValue& value) {
  const auto methods = [](const OffPolicyEstimates& all) -> Json {
    return {{"dr", estimate_json(all.dr)},
            {"sndr", estimate_json(all.sndr)},
            {"ips", estimate_json(all.ips)},
            {"snips", estimate_json(all.snips)},
            {"trajectory", estimate_json(all.trajectory)},
            {"direct", {{"estimate", all.direct}}}};
  };
  Json json = estimate_json(value.estimates.dr);
  json.update({{"policy", describe(question.target)},
               {"n", value.rows},
               {"episodes", value.episodes},
               {"missing", value.missing_rewards},
               {"logged", estimate_json(value.estimates.logged)},
               {"gain", estimate_json(value.estimates.gain)},
               {"methods", methods(value.estimates)},
               {"ess", value.weights.effective_size},
               {"max_weight", value.weights.largest},
               {"mean_weight", value.weights.mean},
               {"warnings", warnings_of(value)}});
  if (value.capped) json["capped"] = methods(*value.capped);
  if (value.learned)
    json["learned"] = {{"shares", action_shares(value.learned->choices)}, {"rule", value.learned->rule}};
  json["receipt"] = receipt_json(receipt_of(question, value));
  return json;
}

std::string policy_text(const PolicyQuestion& question, const PolicyValue& value) {
  const OffPolicyEstimates& all = value.estimates;
  std::string text = fmt::format("Value of {}, in '{}'\n", describe(question.target), question.reward);
  text += comparison_text(all.dr, all.logged, all.gain, question.level);

  std::vector<std::vector<std::string>> rows;
  const auto add = [&](const std::string& name, const WeightedEstimate& estimate) {
    rows.push_back({name, estimate_text(estimate, question.level)});
  };
  const std::string ips = question.episode.empty() ? "IPS" : "per-decision IPS";
  add("doubly robust (above)", all.dr);
  add("doubly robust, self-normalized", all.sndr);
  add(ips, all.ips);
  add(ips + ", self-normalized", all.snips);
  if (!question.episode.empty()) add("trajectory-wise IPS", all.trajectory);
  rows.push_back({"reward model alone", fmt::format("{:.4g}", all.direct)});
  if (value.capped) {
    add(fmt::format("{}, weights capped at {} (biased)", ips, *question.cap), value.capped->ips);
    add(fmt::format("doubly robust, weights capped at {} (biased)", *question.cap), value.capped->dr);
  }
  text += "\nBy method\n" + columns(rows);
  if (value.learned) text += learned_text(*value.learned);
  for (const std::string& warning : warnings_of(value)) text += '\n' + warning + '\n';
  return text + '\n' + receipt_text(receipt_of(question, value));
}

}  // namespace elsewise
