#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "harness/causal/instruments/instrument_estimate.h"
#include "support/text.h"

namespace elsewise {
namespace {

Json anderson_rubin_json(const AndersonRubin& test) {
  return {{"set", test.set}, {"p_at_zero", test.p_at_zero}, {"first_stage_f", test.first_stage_f}};
}

Json compliance_json(const std::optional<Compliance>& compliance) {
  if (!compliance) return nullptr;
  return {{"always_takers", compliance->always_takers},
          {"compliers", compliance->compliers},
          {"never_takers", compliance->never_takers}};
}

std::optional<AverageEffectBounds> average_effect(const InstrumentEstimate& result) {
  const auto& compliance = result.fit.compliance;
  return compliance && !compliance->is_contradicted ? compliance->average_effect : std::nullopt;
}

Receipt receipt_of(const InstrumentEstimate& result) {
  const std::string names = fmt::to_string(fmt::join(result.instruments, ", "));
  const double strength = result.fit.robust.first_stage_f;
  Receipt receipt = hidden_receipt(result.log, result.answer);
  receipt.assignment = result.log.question.declared.randomized
                           ? ReceiptLine{Standing::assumed, names + " declared randomized"}
                           : ReceiptLine{Standing::unresolved,
                                         names + " taken as good as random, but not declared randomized"};
  receipt.adjustment = {
      Standing::assumed,
      fmt::format("{} must reach the outcome only through the treatment, and move nobody the opposite way{}",
                  names, given_text(result.log))};
  receipt.overlap = {strength < strong_f ? Standing::unresolved : Standing::observed,
                     fmt::format("first-stage F = {:.1f}", strength)};
  return receipt;
}

std::string reading(const InstrumentEstimate& result) {
  const InstrumentFit& fit = result.fit;
  const Scale scale(result.log.is_binary(), fit.stage.se);
  if (!result.answer.effect) {
    std::vector<std::string> pieces;
    pieces.reserve(fit.robust.set.size());
    for (const Interval& piece : fit.robust.set) pieces.push_back(scale.interval(piece));
    const bool is_weak = !pieces.empty() && !fit.robust.is_bounded();
    return is_weak ? fmt::format("The effects that fit the data (Anderson-Rubin): {}. ",
                                 fmt::join(pieces, " and "))
                   : "";
  }
  std::string text =
      "This is the effect on those whose treatment the instrument changes; for the others it may differ. ";
  if (const auto& shares = fit.compliance) {
    text += fmt::format("Those compliers are {} of all; {} take the treatment either way, and {} never do. ",
                        percent(shares->compliers), percent(shares->always_takers),
                        percent(shares->never_takers));
  }
  if (fit.robust.first_stage_f < strong_f) {
    text += fmt::format(
        "The instrument is weak (first-stage F = {:.1f}): the interval allows for that, but the estimate "
        "leans towards the naive one. ",
        fit.robust.first_stage_f);
  }
  return text;
}

}  // namespace

Json instrument_json(const InstrumentEstimate& result) {
  const InstrumentFit& fit = result.fit;
  Json json = hidden_json(result.log, result.answer);
  json.update({{"estimand", "late"},
               {"method", "instrument"},
               {"instruments", result.instruments},
               {"first_stage_f", fit.robust.first_stage_f},
               {"compliance", compliance_json(fit.compliance)},
               {"ate_bounds", nullptr},
               {"two_stage",
                {{"estimate", fit.stage.coefficients.front()},
                 {"se_classical", fit.stage.se_classical},
                 {"se_hc0", fit.stage.se_hc0}}},
               {"anderson_rubin",
                {{"robust", anderson_rubin_json(fit.robust)},
                 {"hc0", anderson_rubin_json(fit.hc0)},
                 {"classical", anderson_rubin_json(fit.classical)}}},
               {"receipt", receipt_json(receipt_of(result))}});
  if (const auto average = average_effect(result)) {
    json["ate_bounds"] = {{"bounds", average->bounds}, {"interval", average->interval}};
  }
  return json;
}

std::string instrument_text(const InstrumentEstimate& result) {
  std::string words = reading(result);
  if (const auto average = average_effect(result)) {
    const Scale scale(true, 1);
    words += fmt::format(
        "The average effect on everyone is only bounded: {} points (Balke-Pearl), or {} with sampling error.",
        scale.interval(average->bounds), scale.interval(average->interval));
  }
  return fmt::format("{}\n{}{}", hidden_text(result.log, result.answer),
                     words.empty() ? "" : paragraph(std::string(trim(words))) + '\n',
                     receipt_text(receipt_of(result)));
}

}  // namespace elsewise
