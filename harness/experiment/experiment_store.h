// A finished experiment is kept as the JSON that its command printed, for reports and the viewer.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "snapshots/store.h"
#include "support/json.h"

namespace elsewise {

/// Stores `answer` under the run, having given it its `experiment` id and `type` ("effect", "blame", ...).
/// `title` is a line for listings.
void save_experiment(Store& store, std::string_view type, const std::string& run_id, const std::string& title,
                     Json& answer);

/// Each is {experiment, type, run, title, created_ms}, newest first.
Json list_experiments(Store& store);
/// Null if no experiment has this id prefix.
Json load_experiment(Store& store, std::string_view id_prefix);

}  // namespace elsewise
