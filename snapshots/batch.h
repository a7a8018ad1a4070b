#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "snapshots/store.h"

namespace elsewise {

/// Stores many objects in few commits. Hashing and compressing happen between the commits, so other users
/// of the store wait only for the writing. Objects arrive in the order they were put.
class Batch {
 public:
  /// A batch without a store only works out the hashes.
  Batch() = default;
  explicit Batch(Store& store) : store_(&store) {}

  Hash put(std::string_view bytes, const std::vector<Hash>& needs = {});
  /// Nothing is certain to be stored before this.
  void commit();

 private:
  struct Row {
    Hash hash;
    std::int64_t size = 0;
    std::string needs;
    std::string body;
  };

  Store* store_ = nullptr;
  std::vector<Row> waiting_;
  std::size_t waiting_bytes_ = 0;
};

}  // namespace elsewise
