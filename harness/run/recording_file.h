// A recording file is a small store of its own: some runs, their ancestors and their snapshots.
#pragma once

#include <string>
#include <vector>

#include "snapshots/store.h"

namespace elsewise {

bool is_store_file(const fs::path& path);

/// Writes a new file. The agent's environment variables are left out, since the file is made to be shared.
void write_recording(Store& store, const std::vector<std::string>& ids, const fs::path& path);

}  // namespace elsewise
