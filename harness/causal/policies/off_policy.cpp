#include "harness/causal/policies/off_policy.h"

#include <algorithm>
#include <numeric>

namespace elsewise {
namespace {

Values combined(Values left, const Values& right, auto operation) {
  std::ranges::transform(left, right, left.begin(), operation);
  return left;
}

Values final_weights(const DecisionLog& log, const Values& weights) {
  return take(weights, rows_where(log.size(), [&](Row row) { return log.is_last(row); }));
}

/// Each episode's discounted sum.
Values episode_sums(const DecisionLog& log, const Values& values, double discount) {
  Values sums;
  for (Row row = 0; row < log.size(); ++row) {
    if (log.steps[row] == 0) sums.push_back(0);
    sums.back() += std::pow(discount, log.steps[row]) * values[row];
  }
  return sums;
}

/// Scores for the sum, over the steps, of each step's weighted mean. An episode that has ended stays in the
/// later means, with its last weight and a value of 0.
Values normalized_sums(const DecisionLog& log, const Values& values, const WeightedSteps& steps) {
  const std::size_t horizon = std::ranges::max(log.steps) + 1;
  const double episodes = log.starts.size();
  Values means(horizon);
  Values totals(horizon);
  Values ended(horizon + 1);
  for (Row row = 0; row < log.size(); ++row) {
    means[log.steps[row]] += steps.weights[row] * values[row];
    totals[log.steps[row]] += steps.weights[row];
    if (log.is_last(row)) ended[log.steps[row] + 1] += steps.weights[row];
  }
  std::partial_sum(ended.begin(), ended.end(), ended.begin());

  double estimate = 0;
  Values scales(horizon);
  Values pull_from(horizon + 1);  // on an episode that ended before this step, for each unit of its weight
  for (std::size_t step = horizon; step-- > 0;) {
    const double discount = std::pow(steps.discount, step);
    const double total = totals[step] + ended[step];
    means[step] /= total;
    estimate += discount * means[step];
    scales[step] = discount * episodes / total;
    pull_from[step] = pull_from[step + 1] - scales[step] * means[step];
  }
  Values scores;
  for (Row row = 0; row < log.size(); ++row) {
    const Row step = log.steps[row];
    if (step == 0) scores.push_back(estimate);
    scores.back() += steps.weights[row] * scales[step] * (values[row] - means[step]);
    if (log.is_last(row)) scores.back() += steps.weights[row] * pull_from[step + 1];
  }
  return scores;
}

/// The reward that the model predicts for each row.
Values predicted_rewards(const DecisionLog& log, const WeightedSteps& steps) {
  Values rewards = steps.modelled;
  for (Row row = 0; row < log.size(); ++row) {
    if (!log.is_last(row)) rewards[row] -= steps.discount * steps.expected[row + 1];
  }
  return rewards;
}

Jumps episode_jumps(const DecisionLog& log, const Values& returns, const Values& weights) {
  Heaviness episodes(log.reward_range);
  for (Row episode = 0; episode < returns.size(); ++episode) episodes.add(returns[episode], weights[episode]);
  return episodes.jumps(returns.size());
}

/// A step's weight bears only on the return from there on, so late steps are heavy but have little at stake.
Jumps step_jumps(const DecisionLog& log, const WeightedSteps& steps, const Values& rewards) {
  std::vector<Heaviness> by_step(std::ranges::max(log.steps) + 1, Heaviness(log.reward_range));
  double to_come = 0;
  for (Row row = log.size(); row-- > 0;) {
    to_come = rewards[row] + (log.is_last(row) ? 0 : steps.discount * to_come);
    by_step[log.steps[row]].add(to_come, steps.weights[row]);
  }
  Jumps largest;
  for (std::size_t step = 0; step < by_step.size(); ++step) {
    const Jumps own = by_step[step].jumps(log.starts.size());
    const double discount = std::pow(steps.discount, step);
    largest = {std::max(largest.down, discount * own.down), std::max(largest.up, discount * own.up)};
  }
  return largest;
}

OffPolicyEstimates estimate_from(const DecisionLog& log, const WeightedSteps& steps, const Values& rewards,
                                 double level) {
  const auto weighted_sums = [&](const Values& values) {
    return episode_sums(log, combined(values, steps.weights, std::multiplies()), steps.discount);
  };
  const Values returns = episode_sums(log, rewards, steps.discount);
  const Values weights = final_weights(log, steps.weights);
  const Values surprises = combined(rewards, predicted_rewards(log, steps), std::minus());
  const Values direct = take(steps.expected, log.starts);
  const Values dr = combined(direct, weighted_sums(surprises), std::plus());

  const bool is_rate = log.starts.size() == log.size() && is_binary(log.rewards);
  const auto value = [&](const Values& scores, Jumps jumps) {
    WeightedEstimate result = weighted_estimate(scores, log.clusters, jumps, level);
    if (is_rate && Interval{0, 1}.contains(result.estimate)) {
      result.interval = {std::max(result.interval.low, 0.0), std::min(result.interval.high, 1.0)};
    }
    return result;
  };
  const Jumps jumps = step_jumps(log, steps, rewards);
  return {.logged = value(returns, episode_jumps(log, returns, Values(returns.size(), 1))),
          .trajectory =
              value(combined(returns, weights, std::multiplies()), episode_jumps(log, returns, weights)),
          .ips = value(weighted_sums(rewards), jumps),
          .snips = value(normalized_sums(log, rewards, steps), jumps),
          .direct = mean(direct),
          .dr = value(dr, jumps),
          .sndr = value(combined(direct, normalized_sums(log, surprises, steps), std::plus()), jumps),
          .gain = weighted_estimate(combined(dr, returns, std::minus()), log.clusters, jumps, level)};
}

}  // namespace

WeightSummary summarize_weights(const DecisionLog& log, const Values& weights) {
  const Values last = final_weights(log, weights);
  const double sum = std::accumulate(last.begin(), last.end(), 0.0);
  const double squares = std::inner_product(last.begin(), last.end(), last.begin(), 0.0);
  return {sum / last.size(), std::ranges::max(last), sum > 0 ? sum * sum / squares : 0};
}

OffPolicyEstimates estimate_off_policy(const DecisionLog& log, const WeightedSteps& steps, double level) {
  const auto filled_with = [&](const Values& fillers) {
    const auto fill = [](double reward, double filler) { return is_missing(reward) ? filler : reward; };
    return estimate_from(log, steps, combined(log.rewards, fillers, fill), level);
  };
  OffPolicyEstimates estimates = filled_with(predicted_rewards(log, steps));
  if (std::ranges::none_of(log.rewards, is_missing)) return estimates;

  const OffPolicyEstimates worst = filled_with(Values(log.size(), log.reward_range.low));
  const OffPolicyEstimates best = filled_with(Values(log.size(), log.reward_range.high));
  using All = OffPolicyEstimates;
  for (const auto member : {&All::logged, &All::trajectory, &All::ips, &All::snips, &All::dr, &All::sndr}) {
    estimates.*member = bounded_by(estimates.*member, worst.*member, best.*member);
  }
  // A reward counts towards the gain where its weight is above 1, and against it elsewhere.
  const auto favouring = [&](double heavy, double light) {
    Values fillers(log.size());
    std::ranges::transform(steps.weights, fillers.begin(), [&](double w) { return w > 1 ? heavy : light; });
    return filled_with(fillers).gain;
  };
  const auto [low, high] = log.reward_range;
  estimates.gain = bounded_by(estimates.gain, favouring(low, high), favouring(high, low));
  return estimates;
}

}  // namespace elsewise
