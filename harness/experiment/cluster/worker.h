#pragma once

#include <optional>
#include <string>

#include "harness/experiment/cluster/shipping.h"

namespace elsewise {

/// Runs the trials of one shipped subject, one at a time, in a store of its own that goes with it.
class Worker {
 public:
  explicit Worker(fs::path shipment) : shipment_(std::move(shipment)) {}

  /// Takes a packed order, and gives a packed delivery or error; nothing if the worker is told to stop.
  std::string fulfil(std::string_view order);

 private:
  Delivery run(const Order& order);

  fs::path shipment_;
  TemporaryFolder folder_;
  Store store_{folder_.path() / "store.db", Store::Open::or_create};
  std::set<Hash> known_;  // what the driver has
  std::optional<Lab> lab_;
  const Subject* subject_ = nullptr;
};

}  // namespace elsewise
