// What a driver and a worker say to each other. Both are this program, of one version.
#pragma once

#include <set>
#include <string>

#include "harness/experiment/lab.h"

namespace elsewise {

/// A subject with its lab's options: sent once to each worker.
struct Shipment {
  Subject subject;
  LabOptions options;
};

/// Each of these adds to `known` the objects that both sides then have.
std::string pack_shipment(Store& store, const Subject& subject, const LabOptions& options,
                          std::set<Hash>& known);
Shipment unpack_shipment(Store& store, std::string_view bytes, std::set<Hash>& known);

struct Order {
  TrialSpec spec;
  std::string other_arm;            // a run's id, or empty
  std::set<std::string> unsettled;  // what varied or had changed in the driver's own null fork
};

std::string pack_order(Store& store, const Order& order, std::set<Hash> known);
Order unpack_order(Store& store, std::string_view bytes);

/// A finished trial, of which only the info, the output and the findings that a lab notes arrive.
struct Delivery {
  Rerun rerun;
  Spending spent;
};

std::string pack_delivery(Store& store, const Delivery& delivery, std::set<Hash> known);
std::string pack_error(const Error& error);
/// Throws the error, if that is what was packed.
Delivery unpack_delivery(Store& store, std::string_view bytes);

}  // namespace elsewise
