// The effect of a treatment on those whom an instrument moves.
#pragma once

#include "harness/causal/instruments/anderson_rubin.h"
#include "harness/causal/instruments/compliance.h"
#include "harness/causal/instruments/confounded_log.h"

namespace elsewise {

struct InstrumentQuestion {
  Terms instruments;
  /// Otherwise a yes-or-no instrument and treatment with covariates get the ratio of two doubly robust
  /// effects, which is the effect on compliers whatever the covariates' shape. 2SLS is that only if they act
  /// linearly.
  bool force_two_stage = false;
};

struct InstrumentFit {
  std::string method;
  TwoStage stage;
  bool is_overidentified = false;
  AndersonRubin robust;
  AndersonRubin hc0;
  AndersonRubin classical;
  std::optional<Compliance> compliance;
};

struct InstrumentEstimate {
  ConfoundedLog log;
  Terms instruments;
  InstrumentFit fit;
  HiddenAnswer answer;  // without an effect for a weak or a contradicted instrument
};

InstrumentEstimate estimate_by_instrument(const Table& table, const Question& question,
                                          const InstrumentQuestion& how);

Json instrument_json(const InstrumentEstimate& result);
std::string instrument_text(const InstrumentEstimate& result);

}  // namespace elsewise
