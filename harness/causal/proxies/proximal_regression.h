// Proximal two-stage least squares: the outcome proxies stand in the outcome's equation for the hidden cause,
// and the treatment proxies are their instruments, which takes out their noise.
#pragma once

#include "harness/causal/instruments/confounded_log.h"
#include "harness/causal/instruments/two_stage.h"
#include "harness/causal/proxies/bridges.h"
#include "support/error.h"

namespace elsewise {

struct ProxyFit {
  HiddenEffect effect;
  double strength = 0;  // of the link between the two kinds of proxy; see weakest_link
  std::optional<TwoStage> stage;
};

/// Refused where the proxies may be unrelated, which would leave the effect without limits.
ProxyFit proximal_regression(const ProxyData& data, const Partialling& covariates, const Groups& clusters,
                             double level);

Error weak_proxies(double strength, std::string_view where = {}, std::string_view other_way = {});

}  // namespace elsewise
