#pragma once

#include "harness/run/step.h"
#include "snapshots/store.h"
#include "support/json.h"

namespace elsewise::viewer {

/// Gives the first text files that `changes` lists an `edit`: {line, before, after}, which reaches from just
/// above the first line that differs to just below the last. The rest of the file stays out of a report.
void add_edited_lines(Store& store, const Snapshot& before, const Snapshot& after, Json& changes);

}  // namespace elsewise::viewer
