// The options that every command which reruns an agent shares.
#pragma once

#include <vector>

#include "harness/experiment/change.h"
#include "harness/experiment/lab.h"
#include "harness/experiment/typed_text.h"
#include "tools/cli/command.h"

namespace elsewise {

/// How the agent is started again: --grade, --no-sandbox, --timeout and the like.
std::vector<Option> rerun_options();
/// What live trials may reach and spend: --upstream, --open-host, --budget and the like.
std::vector<Option> live_options();
/// --seed, --jobs and --fresh.
std::vector<Option> experiment_options();
/// --at, --result and every other way to change a run.
std::vector<Option> change_options();

LabOptions read_lab_options(const Arguments& arguments);
SubjectOptions read_subject_options(const Arguments& arguments);
int read_jobs(const Arguments& arguments);
Randomness read_randomness(const Arguments& arguments);
/// One change for each --result; one in all where there is none.
std::vector<Change> read_changes(const Arguments& arguments);

/// The typed options that `fork` needs to rerun the agent the same way, less any address that may hold a key.
std::string rerun_flags(const Arguments& arguments);

}  // namespace elsewise
