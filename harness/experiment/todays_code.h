// A workspace holds the agent's code beside its data, and nothing marks which is which. The recording does
// tell something: what the run changed is data.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "harness/replay/lane.h"

namespace elsewise {

/// The workspace's paths that differ between any two of the run's snapshots.
std::set<fs::path> changed_by_run(Store& store, const Run& run);

/// Puts today's version of the agent's files into every snapshot of the run, and returns their paths. They
/// are the files that the run left alone, and new source files; databases and `state` stay as recorded.
std::vector<fs::path> use_todays_code(Store& store, Run& run, const fs::path& workspace,
                                      const std::vector<fs::path>& state, const Secrets& secrets);

/// A digest of the commands, the variables, and the source files in and beside those that they name.
std::string fingerprint(const Run& run, const Setting& setting, const Upstreams& upstreams);

}  // namespace elsewise
