// One live call, from the upstream to the agent. Streams are passed on as they come, and the call is
// committed before the agent can see its end, so that no answered step is ever missing from the store.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "harness/dialects/dialect.h"
#include "harness/replay/upstreams.h"

namespace elsewise {

struct Relayed {
  HttpAnswer answer;  // its status is 0 if the agent left before any came
  ModelReply reply;   // its `failure` covers every way in which the call went wrong
  bool whole = true;  // false if the connection was cut
  bool over_budget = false;
  int attempts = 0;

  /// True for a failure that is the provider's and that a client would try again.
  [[nodiscard]] bool transient() const;
};

struct RelayJob {
  std::string route;
  HttpRequest request;
  std::optional<std::string> seeded_body;  // sent instead, unless the upstream turns out to reject seeds
  const Dialect* dialect = nullptr;
  bool retries = false;  // otherwise the agent sees each failure, and may retry itself

  std::function<bool()> stopped;
  std::function<void()> on_first_byte;
  /// Called before the end is passed on, and again if more bytes follow. May throw.
  std::function<void(const Relayed&)> commit;
};

void relay(Upstreams& upstreams, const RelayJob& job, HttpReply& reply);

}  // namespace elsewise
