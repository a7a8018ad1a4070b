#pragma once

#include <future>
#include <string>
#include <string_view>
#include <vector>

#include "snapshots/store.h"

namespace elsewise {

/// Stores many objects in few commits, in the order they were put. Other users of the store wait only for the
/// writing. Compressing is half the work, so a second thread does it while the next objects are being read.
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
  using Rows = std::vector<Row>;

  static Rows compressed(Rows rows);
  Rows take_waiting();
  void insert(const Rows& rows);

  Store* store_ = nullptr;
  Rows waiting_;
  std::size_t waiting_bytes_ = 0;
  std::future<Rows> compressing_;
};

}  // namespace elsewise
