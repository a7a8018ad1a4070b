#pragma once

#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "harness/doors/mcp/transport.h"

namespace elsewise::mcp {

/// Pairs a server's responses with the requests that wait for them. Thread-safe.
class ServerLink {
 public:
  /// The server's next message is not read while this lives, so the client hears them in the server's order.
  struct Response {
    std::optional<std::string> text;  // empty if the client cancelled the request
    std::promise<void> passed_on;
  };

  /// The listener gets every message that nothing here waits for.
  ServerLink(Transport& transport, Transport::Listener listener);

  std::future<Response> request(JsonSpan message, JsonSpan tool);
  /// For a message whose response, if it has one, is the listener's.
  void send(JsonSpan message, JsonSpan tool = {});

  /// Notes a handshake that the recording answered. The server hears it, and the notifications that follow
  /// it, only if a request has to be sent, so that a replay needs no network.
  void defer_handshake(JsonSpan initialize);

 private:
  std::future<Response> dispatch(JsonSpan message, JsonSpan tool);
  void catch_up();
  /// False if nothing waits for this id.
  bool settle(JsonSpan id, std::optional<std::string> text);
  void end();

  Transport& transport_;

  std::mutex mutex_;
  std::map<std::string, std::promise<Response>> waiting_;
  bool has_ended_ = false;

  std::mutex handshake_mutex_;
  std::vector<std::string> deferred_;
};

}  // namespace elsewise::mcp
