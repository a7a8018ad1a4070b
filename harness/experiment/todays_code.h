// Rerunning a recording with the code that the agent has now.
#pragma once

#include <string>
#include <vector>

#include "harness/experiment/code_or_data.h"
#include "harness/replay/lane.h"

namespace elsewise {

/// The words of the agent's command and of the grader's.
std::vector<std::string> command_words(const Launch& launch);

/// Puts today's version of the agent's files into every snapshot of the run. Its data stays as recorded.
SortedFiles use_todays_code(Store& store, Run& run, const fs::path& workspace, const KnownPaths& known,
                            const Secrets& secrets);

/// A digest of the commands, the variables, and the source files in and beside those that they name.
std::string fingerprint(const Run& run, const Setting& setting, const Upstreams& upstreams);

/// A digest of the scripts that the commands name outside the workspace, and of the source files beside
/// them. It goes by content alone, so that two machines can compare it.
std::string outside_code_digest(const Setting& setting);

}  // namespace elsewise
