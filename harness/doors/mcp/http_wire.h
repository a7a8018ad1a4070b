// What streamable HTTP adds around a message: headers on the way out, and events on the way back.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "harness/run/step.h"
#include "support/json_span.h"

namespace elsewise::mcp {

/// The headers that repeat parts of a request for routers, from 2026-07-28. Servers reject one without them.
Headers routing_headers(JsonSpan request, JsonSpan tool);

/// Reads server-sent events as they arrive.
class EventStream {
 public:
  /// The data of each event that these bytes complete.
  std::vector<std::string> feed(std::string_view bytes);
  /// Forgets an event that a broken connection left unfinished.
  void reconnect();

  /// Where to resume from, or empty.
  [[nodiscard]] const std::string& last_id() const { return last_id_; }
  [[nodiscard]] std::chrono::milliseconds retry_after() const { return retry_after_; }

 private:
  std::string line_;
  std::string data_;
  std::string id_;
  std::string last_id_;
  std::chrono::milliseconds retry_after_{1000};
};

}  // namespace elsewise::mcp
