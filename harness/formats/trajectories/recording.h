#pragma once

#include <vector>

#include "harness/formats/trajectories/run_writer.h"
#include "harness/run/recording_file.h"

namespace elsewise {

/// Copies every run in the recording file that `store` lacks, and lists all but its trials.
std::vector<ImportedRun> read_recording(const fs::path& path, Store& store);

}  // namespace elsewise
