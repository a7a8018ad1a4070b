#include "harness/doors/doors.h"

#include "harness/doors/model_proxy.h"
#include "harness/doors/sdk_socket.h"
#include "support/error.h"

namespace elsewise {

Doors::Doors(Harness& harness, Descriptor model_listener, std::string token, Descriptor sdk_listener) {
  lead_to(harness);
  const BorrowHarness lend = [this] { return borrow(); };
  std::vector<Server::Service> services;
  services.push_back({std::move(model_listener), [lend, token = std::move(token)](int connection) {
                        serve_model_proxy(connection, token, lend);
                      }});
  services.push_back({std::move(sdk_listener), [lend](int connection) { serve_sdk(connection, lend); }});
  server_.emplace(std::move(services));
}

void Doors::lead_to(Harness& harness) {
  auto last_use = std::make_shared<std::promise<void>>();
  const std::lock_guard lock(mutex_);
  returned_ = last_use->get_future();
  harness_.reset(&harness, [last_use](Harness*) { last_use->set_value(); });
}

std::shared_ptr<Harness> Doors::borrow() {
  const std::lock_guard lock(mutex_);
  if (!harness_) throw refusal("the run is over");
  return harness_;
}

bool Doors::release() {
  std::unique_lock lock(mutex_);
  harness_.reset();
  lock.unlock();
  return returned_.wait_for(std::chrono::seconds(2)) == std::future_status::ready;
}

}  // namespace elsewise
