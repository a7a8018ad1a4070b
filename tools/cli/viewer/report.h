// Chooses what a report holds: its subject whole, and then as much of what the subject links to as keeps the
// file small enough to attach. The page shows a link only where the report holds its target.
#pragma once

#include <string>

#include "snapshots/store.h"
#include "support/json.h"

namespace elsewise::viewer {

/// Each gives {start, resources}: the path that the page opens with, and the resources by path.
Json run_report(Store& store, const std::string& run_id);
/// `answer` is what a command printed. Runs that it names come from the store, where there is one.
Json answer_report(Store* store, Json answer);

}  // namespace elsewise::viewer
