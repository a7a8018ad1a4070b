// Brings other tools' logs into the store. Nothing in a log is ever executed or fetched.
#pragma once

#include <string>
#include <vector>

#include "harness/formats/trajectories/problems.h"
#include "harness/formats/trajectories/run_writer.h"

namespace elsewise {

struct ImportedFile {
  fs::path path;
  std::vector<ImportedRun> runs;
  Problems problems;
  std::string error;        // why nothing was taken from it
  bool is_skipped = false;  // it was found in a folder, and is no log
};

/// Imports files, and every file under folders, giving their runs these tags. A file is stored in one
/// commit, and one that fails leaves the others alone.
std::vector<ImportedFile> import_paths(Store& store, const std::vector<fs::path>& paths,
                                       const Tags& tags = {});

}  // namespace elsewise
