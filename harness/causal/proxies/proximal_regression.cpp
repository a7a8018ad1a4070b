#include "harness/causal/proxies/proximal_regression.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/distributions/chi_squared.hpp>

#include "harness/causal/logs/inference.h"
#include "harness/causal/replays/bisect.h"

namespace elsewise {
namespace {

/// Chi-squared if some combination of the regressors, with `first` in the treatment's place, owes nothing to
/// the instruments. For the treatment itself that tests the rank condition.
double rank_statistic(const Equations& equations, Values first) {
  Variables regressors = equations.regressors;
  regressors.front() = std::move(first);
  return equations.instruments.size() * weakest_link(regressors, equations.instruments, equations.absorbed);
}

/// The interval, widened to every effect that the subvector Anderson-Rubin test accepts (Guggenberger,
/// Kleibergen, Mavroeidis and Chen). That test holds however weak the proxies are.
Interval widened(const Equations& equations, const HiddenEffect& effect, double critical) {
  const auto accepts = [&](double value) {
    Values rest = equations.outcome;
    for (Row row = 0; row < rest.size(); ++row) rest[row] -= value * equations.regressors.front()[row];
    return rank_statistic(equations, std::move(rest)) <= critical;
  };
  const auto limit = [&](double from) {
    double beyond = from;
    while (accepts(beyond) && beyond != effect.estimate) beyond += beyond - effect.estimate;
    return last_holding(from, beyond, accepts);
  };
  return {limit(effect.interval.low), limit(effect.interval.high)};
}

}  // namespace

Error weak_proxies(double strength, std::string_view where, std::string_view other_way) {
  return refusal(
      fmt::format(
          "the two kinds of proxy are too weakly related{} (F = {:.2f}), so the rank condition is in doubt",
          where, strength),
      fmt::format(
          "Both must read the same hidden cause, beyond what the covariates say. {}Use better proxies, fewer "
          "outcome proxies or more rows; or drop them and read the sensitivity result.",
          other_way));
}

ProxyFit proximal_regression(const ProxyData& data, const Partialling& covariates, const Groups& clusters,
                             double level) {
  const Variables treatment = covariates.residuals({data.treatment}, "the treatment");
  Equations equations{covariates.residual(data.outcome), treatment, treatment, covariates.absorbed()};
  std::ranges::move(covariates.residuals(data.outcome_proxies, "a proxy"),
                    std::back_inserter(equations.regressors));
  std::ranges::move(covariates.residuals(data.treatment_proxies, "a proxy"),
                    std::back_inserter(equations.instruments));

  const double degrees = data.treatment_proxies.size() - data.outcome_proxies.size() + 1;
  const double critical = quantile(boost::math::chi_squared(degrees), level);
  const double statistic = rank_statistic(equations, treatment.front());
  const double strength = statistic / data.treatment_proxies.size();
  if (statistic <= critical) throw weak_proxies(strength);

  const TwoStage stage = two_stage(equations, clusters);
  const double estimate = stage.coefficients.front();
  HiddenEffect effect{estimate, stage.se, t_interval(estimate, {stage.se, clusters.size() - 1.0}, level),
                      stage.pull};
  if (strength < strong_f) effect.interval = widened(equations, effect, critical);
  return {effect, strength, stage};
}

}  // namespace elsewise
