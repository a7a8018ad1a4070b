// When two runs count as having done the same thing.
#pragma once

#include <cstdint>

#include "harness/run/run.h"
#include "snapshots/store.h"

namespace elsewise::blame {

/// A tool's name and arguments, less dates and ids.
std::uint64_t call_hash(const Step& step);
/// What the step did, less dates, ids and the words around a model's tool calls.
std::uint64_t action_hash(const Step& step);

/// The last step up to which `trial` is `recording` exactly: in every word, draw and side effect.
int same_until(Store& store, const Run& recording, const Run& trial);

}  // namespace elsewise::blame
