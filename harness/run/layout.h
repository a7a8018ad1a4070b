// The order of the fields in a stored step and header. Changing it changes the store's format version.
#pragma once

#include <map>
#include <optional>

#include "harness/run/packing.h"
#include "harness/run/run.h"
#include "snapshots/store.h"

namespace elsewise {

/// Packs steps many to an object, since one large object is compressed and indexed many times faster than a
/// thousand small ones. A step's base must come before it.
class StepBundler {
 public:
  explicit StepBundler(Store& store, Lifting lifting = Lifting::messages)
      : store_(store), lifting_(lifting) {}

  void add(const Step& step);
  /// The bundles, in the slots from `first_slot` on.
  Parts finish(std::int64_t first_slot = 1);

 private:
  void close_bundle();

  Store& store_;
  Lifting lifting_;
  std::optional<Packer> open_;
  std::vector<Hash> closed_;
};

/// Adds a bundle's steps to those before it, by id. Their requests may share items with these.
void unpack_steps(Store& store, const Hash& bundle, std::map<int, Step>& steps);

/// Everything in a run but its info and its steps.
Hash pack_header(Store& store, const Run& run);
void unpack_header(Store& store, const Hash& hash, Run& run);

}  // namespace elsewise
