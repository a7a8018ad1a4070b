// What every experiment says about the conditions that its trials ran in, and what they cost.
#pragma once

#include <string>

#include "harness/causal/receipt.h"
#include "harness/experiment/lab.h"

namespace elsewise {

/// "run refund-bug", by its name if it has one.
std::string run_label(const RunInfo& info);

/// Members for an experiment's JSON: `model_calls`, `usage`, `noisy` and the like.
Json lab_json(Lab& lab);
/// "Cost: ..." and a line for each thing worth knowing, such as a noisy tool.
std::string lab_text(Lab& lab);

/// Says that only the model is told, if the edit at this step cannot reach the agent's own variables.
std::optional<std::string> model_only_note(const Run& run, int at, const Intervention& intervention);

/// The lines that any experiment on these subjects shares: outcome, adjustment, overlap and interference.
Receipt replay_receipt(Lab& lab, const std::vector<const Subject*>& subjects);

}  // namespace elsewise
