#include "harness/causal/replays/paired.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "harness/causal/replays/paired_interval.h"

namespace elsewise {
namespace {

using Pairs = std::span<const Pair>;

Interval hull(Interval a, Interval b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

Interval interval_of(const BoundedSample& sample, const PairedOptions& options) {
  return options.sequential ? sample.sequential_interval(options.level)
                            : sample.fixed_interval(options.level);
}

std::map<int, std::vector<Pair>> by_cluster(Pairs pairs) {
  std::map<int, std::vector<Pair>> clusters;
  for (const Pair& pair : pairs) clusters[pair.cluster].push_back(pair);
  return clusters;
}

/// The interval for the mean of `possible(pair)` over these runs.
template <typename Possible>
Interval pooled_interval(Pairs pairs, Interval range, const PairedOptions& options, Possible possible) {
  BoundedSample sample(range);
  for (const Pair& pair : pairs) sample.add(possible(pair));
  return interval_of(sample, options);
}

/// Widens `pooled` to speak for the runs' population, with each run's mean as one observation. A t interval
/// would collapse whenever a few runs happened to agree.
template <typename Possible>
Interval across_runs(Interval pooled, Pairs pairs, Interval range, double level, Possible possible) {
  const auto clusters = by_cluster(pairs);
  if (clusters.size() < 2) return pooled;
  BoundedSample means(range);
  for (const auto& [id, cluster] : clusters) {
    Interval sum;
    for (const Pair& pair : cluster) sum = {sum.low + possible(pair).low, sum.high + possible(pair).high};
    const auto size = static_cast<double>(cluster.size());
    means.add({std::max(range.low, sum.low / size), std::min(range.high, sum.high / size)});
  }
  return hull(pooled, means.fixed_interval(level));
}

template <typename Possible>
Interval mean_interval(Pairs pairs, Interval range, const PairedOptions& options, Possible possible) {
  return across_runs(pooled_interval(pairs, range, options, possible), pairs, range, options.level, possible);
}

Interval difference(const Pair& pair) { return pair.possible(); }

Interval pooled_difference(Pairs pairs, const PairedOptions& options) {
  if (options.sequential) return pooled_interval(pairs, {-1, 1}, options, difference);
  const auto taking = [&](double Interval::* end) {
    const auto count = [&](double value) {
      return static_cast<int>(
          std::ranges::count(pairs, value, [&](const Pair& p) { return p.possible().*end; }));
    };
    return paired_interval({count(1), count(-1), static_cast<int>(pairs.size())}, options.level);
  };
  return hull(taking(&Interval::low), taking(&Interval::high));
}

Arm summarize_arm(Pairs pairs, TrialResult Pair::* which, const PairedOptions& options) {
  Arm arm;
  for (const Pair& pair : pairs) {
    const std::optional<bool> passed = (pair.*which).passed;
    if (passed) {
      ++(*passed ? arm.passed : arm.failed);
    } else {
      ++arm.broken;
    }
  }
  if (arm.passed + arm.failed > 0) arm.rate = static_cast<double>(arm.passed) / (arm.passed + arm.failed);
  arm.interval = mean_interval(pairs, {0, 1}, options, [&](const Pair& p) { return (p.*which).possible(); });
  return arm;
}

PairTable tabulate(Pairs pairs) {
  PairTable table;
  for (const auto& [treated, control, cluster] : pairs) {
    if (!treated.passed || !control.passed) continue;
    if (*treated.passed) {
      ++(*control.passed ? table.always : table.helped);
    } else {
      ++(*control.passed ? table.harmed : table.never);
    }
  }
  return table;
}

/// The helped pairs as a share of `among`, with the Fréchet bounds on their number.
std::optional<Causation> helped_share(const PairTable& table, double among) {
  if (among == 0) return std::nullopt;
  return Causation{.estimate = table.helped / among,
                   .bounds = {std::max(0, table.helped - table.harmed) / among,
                              (table.helped + std::min(table.always, table.never)) / among}};
}

/// The Mantel-Haenszel test, one-sided at 5%. It compares within runs, since easy and hard runs alone would
/// make the arms look alike.
Coupling measure_coupling(Pairs pairs) {
  constexpr double critical = 1.645;
  double excess = 0;
  double variance = 0;
  for (const auto& [id, cluster] : by_cluster(pairs)) {
    const PairTable table = tabulate(cluster);
    const double n = table.total();
    if (n < 2) continue;
    const double treated = table.always + table.helped;
    const double control = table.always + table.harmed;
    excess += table.always - treated * control / n;
    variance += treated * (n - treated) * control * (n - control) / (n * n * (n - 1));
  }
  const PairTable table = tabulate(pairs);
  if (table.total() == 0) return {};
  const double agreement = static_cast<double>(table.always + table.never) / table.total();
  Coupling coupling{.agreement = agreement, .chance_agreement = agreement - 2 * excess / table.total()};
  if (variance > 0) {
    coupling.verdict =
        excess - 0.5 > critical * std::sqrt(variance) ? Coupled::coupled : Coupled::not_coupled;
  }
  return coupling;
}

std::optional<double> score_of(const TrialResult& trial) {
  return trial.score && std::isfinite(*trial.score) ? trial.score : std::nullopt;
}

/// [0, 1] where every score fits in it, else from the least to the greatest.
Interval score_range(Pairs pairs) {
  Interval seen{HUGE_VAL, -HUGE_VAL};
  for (const Pair& pair : pairs) {
    for (const auto score : {score_of(pair.treated), score_of(pair.control)}) {
      if (score) seen = hull(seen, {*score, *score});
    }
  }
  return seen.low >= 0 && seen.high <= 1 ? Interval{0, 1} : seen;
}

std::optional<ScoreEffect> summarize_scores(Pairs pairs, const PairedOptions& options) {
  ScoreEffect effect{.range = score_range(pairs)};
  for (const Pair& pair : pairs) {
    const auto treated = score_of(pair.treated);
    const auto control = score_of(pair.control);
    if (!treated || !control) continue;
    ++effect.pairs;
    effect.treated += (*treated - effect.treated) / effect.pairs;
    effect.control += (*control - effect.control) / effect.pairs;
  }
  if (effect.pairs == 0) return std::nullopt;
  effect.estimate = effect.treated - effect.control;
  const Interval range = effect.range;
  if (range.width() == 0) return effect;
  effect.interval = mean_interval(pairs, {-range.width(), range.width()}, options, [&](const Pair& pair) {
    const auto treated = score_of(pair.treated);
    const auto control = score_of(pair.control);
    return Interval{treated.value_or(range.low) - control.value_or(range.high),
                    treated.value_or(range.high) - control.value_or(range.low)};
  });
  return effect;
}

}  // namespace

PairedEffect summarize_pairs(Pairs pairs, const PairedOptions& options) {
  const PairTable table = tabulate(pairs);
  const Interval pooled = pooled_difference(pairs, options);
  PairedEffect effect{.pairs = static_cast<int>(pairs.size()),
                      .clusters = static_cast<int>(by_cluster(pairs).size()),
                      .treated = summarize_arm(pairs, &Pair::treated, options),
                      .control = summarize_arm(pairs, &Pair::control, options),
                      .interval = across_runs(pooled, pairs, {-1, 1}, options.level, difference),
                      .interval_these_runs = pooled,
                      .table = table,
                      .necessity = helped_share(table, table.helped + table.always),
                      .sufficiency = helped_share(table, table.helped + table.never),
                      .coupling = measure_coupling(pairs),
                      .score = summarize_scores(pairs, options)};
  if (table.total() > 0) effect.estimate = static_cast<double>(table.helped - table.harmed) / table.total();
  return effect;
}

Stop EffectSequence::stop() const {
  const Interval now = interval();
  if (rule_.on_sign && !now.contains(0)) return Stop::sign_known;
  return now.width() <= 2 * rule_.precision ? Stop::precise : Stop::not_yet;
}

}  // namespace elsewise
