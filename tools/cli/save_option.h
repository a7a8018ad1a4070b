// --save, which `fork`, `effect` and `blame` share.
#pragma once

#include "harness/experiment/suites/save_scenario.h"
#include "tools/cli/command.h"

namespace elsewise {

Option save_option();

/// Throws if the scenario could not be saved, so that this is known before anything is spent.
void check_save_option(const Arguments& arguments, Store& store);

/// If --save was given, saves the draft with the options that were typed, and says so in the output.
void save_if_asked(const Arguments& arguments, Store& store, ScenarioDraft draft, Output& output);

}  // namespace elsewise
