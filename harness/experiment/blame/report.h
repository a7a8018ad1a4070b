// A diagnosis in the words and the JSON that every front end shares.
#pragma once

#include <string>

#include "harness/causal/receipt.h"
#include "harness/experiment/blame/blame.h"
#include "harness/experiment/blame/stored_case.h"

namespace elsewise::blame {

struct Report {
  const StoredCase& subject;
  const Options& options;
  const Diagnosis& diagnosis;
  std::string flags;  // what a command needs to rerun the agent as this inquiry did, such as " --grade exit"

  /// "step 7 (tool:lookup#2)".
  [[nodiscard]] std::string label(int step) const;
  /// The verdict in a sentence or two.
  [[nodiscard]] std::string summary() const;
  /// The `fork` command that runs a repair again.
  [[nodiscard]] std::string command_for(const Repair& repair) const;
  [[nodiscard]] Receipt receipt() const;
  [[nodiscard]] Json json() const;
};

}  // namespace elsewise::blame
