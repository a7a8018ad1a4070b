#pragma once

#include <string>

#include "harness/causal/receipt.h"
#include "harness/experiment/effect.h"

namespace elsewise {

Receipt effect_receipt(Lab& lab, const EffectResult& result);
/// The first change's figures are at the top level, and every change's under `arms`.
Json effect_json(Lab& lab, const EffectResult& result);
std::string effect_text(Lab& lab, const EffectResult& result);

/// If every trial failed, the grader may be crashing: what it printed.
std::optional<std::string> grader_warning(const EffectResult& result);

/// "[+3.0, +21.4]".
std::string in_points(const Interval& interval);

}  // namespace elsewise
