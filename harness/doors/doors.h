// The model door and the SDK door of one agent. An agent may stay for many trials, each with a harness of
// its own, and then its connections and their threads stay too.
#pragma once

#include <future>
#include <mutex>
#include <string>

#include "harness/doors/harness.h"
#include "harness/doors/server.h"

namespace elsewise {

/// Its end hangs up, and waits for the calls in progress, so the harness must have been stopped by then.
class Doors {
 public:
  /// A harness must outlive the doors, or a successful `release`.
  Doors(Harness& harness, Descriptor model_listener, std::string token, Descriptor sdk_listener);

  /// Refuses calls from now on. False if one to the stopped harness does not end, as when the agent is not
  /// reading its answer.
  [[nodiscard]] bool release();
  void lead_to(Harness& harness);

 private:
  std::shared_ptr<Harness> borrow();

  std::mutex mutex_;
  std::shared_ptr<Harness> harness_;
  std::future<void> returned_;  // by every call that borrowed it
  std::optional<Server> server_;
};

}  // namespace elsewise
