// The order of the fields in a stored step and header. Changing it changes the store's format version.
#pragma once

#include <functional>

#include "harness/run/run.h"
#include "snapshots/store.h"

namespace elsewise {

Hash pack_step(Store& store, const Step& step);
/// `request_of` gives the request of the step with an id, which this step's request may share items with.
Step unpack_step(Store& store, const Hash& hash, const std::function<RequestBody(int id)>& request_of);

/// Everything in a run but its info and its steps.
Hash pack_header(Store& store, const Run& run);
void unpack_header(Store& store, const Hash& hash, Run& run);

}  // namespace elsewise
