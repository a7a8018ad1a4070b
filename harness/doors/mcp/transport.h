#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "harness/run/step.h"
#include "support/json_span.h"

namespace elsewise::mcp {

/// The way to one server. Thread-safe.
class Transport {
 public:
  struct Listener {
    std::function<void(std::string_view message)> received;
    std::function<void()> ended;  // the server has gone for good
  };

  virtual ~Transport() = default;

  /// Comes first. The listener is called from other threads.
  virtual void open(Listener listener) = 0;
  /// `tool` is the entry of tools/list for the tool that the message calls, if it calls one.
  virtual void send(JsonSpan message, JsonSpan tool) = 0;
  /// Says that nothing more will be sent, and waits for what is still to come.
  virtual void close() = 0;
};

/// Replaces this process with the server, and returns in a child of it. The client so keeps the server's own
/// process to signal and to wait for. Call it before there are threads.
std::unique_ptr<Transport> become_server(const std::vector<std::string>& command);
/// Replaces this process with the server, leaving nothing in between.
[[noreturn]] void run_server(std::vector<std::string> command);

/// Streamable HTTP. The headers go with every request.
std::unique_ptr<Transport> http_transport(std::string url, Headers headers);

}  // namespace elsewise::mcp
