#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "harness/causal/proxies/proxy_estimate.h"

namespace elsewise {
namespace {

Receipt receipt_of(const ProxyEstimate& result) {
  const std::string treatment_side = fmt::to_string(fmt::join(result.how.treatment_proxies, ", "));
  const std::string outcome_side = fmt::to_string(fmt::join(result.how.outcome_proxies, ", "));
  Receipt receipt = hidden_receipt(result.log, result.answer);
  receipt.assignment = {Standing::assumed,
                        "not logged; driven by the covariates and by one hidden cause that the proxies read"};
  receipt.adjustment = {
      Standing::assumed,
      fmt::format("{} must not affect the outcome, and {} must owe nothing to the treatment or to {}{}",
                  treatment_side, outcome_side, treatment_side, given_text(result.log))};
  receipt.overlap = {
      Standing::assumed,
      fmt::format(
          "the proxies are related (F = {:.1f}); that they read all of the hidden cause cannot be tested",
          result.fit.strength)};
  return receipt;
}

}  // namespace

Json proxy_json(const ProxyEstimate& result) {
  constexpr std::array methods = {"proxy-dr", "proxy-2sls", "proxy-matrix"};
  Json json = hidden_json(result.log, result.answer);
  json.update({{"estimand", "ate"},
               {"method", methods.at(static_cast<std::size_t>(*result.how.method))},
               {"treatment_proxies", result.how.treatment_proxies},
               {"outcome_proxies", result.how.outcome_proxies},
               {"strength", result.fit.strength}});
  if (const auto& stage = result.fit.stage) {
    json["two_stage"] = {{"coefficients", stage->coefficients},
                         {"se_classical", stage->se_classical},
                         {"se_hc0", stage->se_hc0}};
  }
  json["receipt"] = receipt_json(receipt_of(result));
  return json;
}

std::string proxy_text(const ProxyEstimate& result) {
  std::string text = hidden_text(result.log, result.answer) + '\n';
  if (result.fit.strength < strong_f) {
    text += paragraph(fmt::format("The proxies are weakly related (F = {:.1f}). The interval allows for "
                                  "that, but the estimate may move far with the choice of covariates.",
                                  result.fit.strength)) +
            '\n';
  }
  return text + receipt_text(receipt_of(result));
}

}  // namespace elsewise
