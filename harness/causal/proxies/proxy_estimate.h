// The effect of a treatment despite a hidden confounder, from two independent noisy readings of it. Adjusting
// for one reading leaves the bias that its noise hides. The second shows how much of the first is noise.
#pragma once

#include "harness/causal/proxies/proximal_regression.h"

namespace elsewise {

enum class ProxyMethod { doubly_robust, two_stage, matrix };

struct ProxyQuestion {
  Terms treatment_proxies;  // may affect the treatment, but not the outcome
  Terms outcome_proxies;    // may affect the outcome, but owe nothing to the treatment or its proxies
  std::optional<ProxyMethod> method;  // doubly robust for two arms, and two-stage for an amount
};

struct ProxyEstimate {
  ConfoundedLog log;
  ProxyQuestion how;
  ProxyFit fit;
  HiddenAnswer answer;
};

/// Refuses unless the proxies are related enough to stand in for the confounder: the rank condition.
ProxyEstimate estimate_by_proxies(const Table& table, const Question& question, ProxyQuestion how);

Json proxy_json(const ProxyEstimate& result);
std::string proxy_text(const ProxyEstimate& result);

}  // namespace elsewise
