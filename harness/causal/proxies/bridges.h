// Bridge functions, by which two proxies stand in for a hidden confounder.
//
// The outcome bridge h is a function of the outcome proxies that matches an arm's outcomes on average, as
// seen from the treatment proxies. The treatment bridge q is a weight, made from the treatment proxies, that
// makes the arm look like all rows in the outcome proxies. The mean of h + q (y - h) is the mean outcome
// under that arm if either is right (Cui, Pu, Shi, Miao and Tchetgen Tchetgen). Each is fitted so that the
// other's error has no first-order effect, so the spread of the scores gives the standard error.
#pragma once

#include "harness/causal/instruments/variables.h"

namespace elsewise {

/// Of the treatment bridge. The logistic form gives way to the linear one in an arm that it cannot balance.
/// With indicators for proxies, the linear form is the matrix inverse of Miao, Geng and Tchetgen Tchetgen.
enum class BridgeForm { linear, logistic };

struct ProxyData {
  Values outcome;
  Values treatment;  // 0 or 1
  Variables treatment_proxies;
  Variables outcome_proxies;
  Variables covariates;
};

struct ProxyScores {
  Values scores;  // their mean is the average effect
  Values pull;    // the signed weight of each row's outcome
};

/// Of the arm in which the proxies tell the least about each other; see weakest_link.
double proxy_strength(const ProxyData& data);

ProxyScores proxy_scores(const ProxyData& data, BridgeForm form);

}  // namespace elsewise
