// The order of the fields in a stored step and header. Changing it changes the store's format version.
#pragma once

#include <functional>
#include <optional>

#include "harness/run/packing.h"
#include "harness/run/run.h"
#include "snapshots/store.h"

namespace elsewise {

Hash pack_step(Store& store, const Step& step);
/// `request_of` gives the request of the step with an id, which this step's request may share items with.
Step unpack_step(Store& store, const Hash& hash, const std::function<RequestBody(int id)>& request_of);

/// Packs an imported run's steps many to an object, in slots that count down from -1. They arrive all at
/// once, and one large object is compressed and indexed many times faster than a thousand small ones.
class StepBundler {
 public:
  explicit StepBundler(Store& store) : store_(store) {}

  /// The step must have no request.
  void add(const Step& step);
  Parts finish();

 private:
  void close_bundle();

  Store& store_;
  std::optional<Packer> bundle_;
  Parts parts_;
};
std::vector<Step> unpack_bundle(Store& store, const Hash& hash);

/// Everything in a run but its info and its steps.
Hash pack_header(Store& store, const Run& run);
void unpack_header(Store& store, const Hash& hash, Run& run);

}  // namespace elsewise
