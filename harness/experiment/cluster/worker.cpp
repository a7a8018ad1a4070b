#include "harness/experiment/cluster/worker.h"

#include "harness/run/run_store.h"

namespace elsewise {

std::string Worker::fulfil(std::string_view order) {
  try {
    if (!lab_) {
      Shipment shipment = unpack_shipment(store_, read_file(shipment_), known_);
      subject_ = &lab_.emplace(store_, std::move(shipment.options)).adopt(std::move(shipment.subject));
    }
    const Delivery delivery = run(unpack_order(store_, order));
    return delivery.rerun.run.info.ending == Ending::interrupted ? ""
                                                                 : pack_delivery(store_, delivery, known_);
  } catch (const Error& error) {
    return pack_error(error);
  }
}

Delivery Worker::run(const Order& order) {
  // A node that lacks one of the agent's packages would otherwise report its failures as the agent's.
  for (const std::string& name : lab_->check_fork(*subject_, order.spec.at).changed_names()) {
    if (order.unsettled.contains(name)) continue;
    throw refusal(name + " does not come out as it does on the driver",
                  "Give every node the same packages and variables.");
  }
  const Trial other{order.other_arm.empty() ? RunInfo() : find_run(store_, order.other_arm)};
  const Spending before = lab_->spent();
  Delivery delivery{lab_->carry_out(*subject_, order.spec, &other), lab_->spent()};
  delivery.spent.calls -= before.calls;
  delivery.spent.usage.input_tokens -= before.usage.input_tokens;
  delivery.spent.usage.output_tokens -= before.usage.output_tokens;
  return delivery;
}

}  // namespace elsewise
