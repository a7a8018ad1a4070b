// The model door and the SDK door of one agent. An agent may stay for many trials, each with a harness of
// its own, and then its connections and their threads stay too.
#pragma once

#include <memory>
#include <string>

#include "harness/doors/harness.h"
#include "harness/doors/server.h"

namespace elsewise {

class Doors {
 public:
  Doors(Descriptor model_listener, std::string token, Descriptor sdk_listener);
  /// Hangs up, and waits for the calls in progress, so the harness must have been stopped.
  ~Doors();

  /// Until this, calls wait. The harness must outlive the doors, or a successful `release`.
  void lead_to(Harness& harness);
  /// False if a call to the stopped harness does not end, as when the agent is not reading its answer.
  [[nodiscard]] bool release();

 private:
  class Switch;

  std::unique_ptr<Switch> switch_;
  Server server_;
};

}  // namespace elsewise
