// Finds what a scenario names: its recording, and where the agent's code is today.
#pragma once

#include "harness/experiment/suites/scenario.h"

namespace elsewise {

/// A recording file beside the scenario, which is copied into the store, or else a run of the store.
Run locate_run(Store& store, const Scenario& scenario);

/// The scenario's commands as they are run from the workspace, and that workspace's place in this checkout.
SubjectOptions locate_code(Store& store, const Scenario& scenario, const Run& run);

}  // namespace elsewise
