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
  /// Empty if the client cancelled the request.
  using Response = std::future<std::optional<std::string>>;

  /// The listener gets every message that nothing here waits for.
  ServerLink(Transport& transport, Transport::Listener listener);

  Response request(JsonSpan message, JsonSpan tool);
  /// For a message whose response, if it has one, is the listener's.
  void send(JsonSpan message, JsonSpan tool = {});

  /// Notes a handshake that the recording answered. The server hears it, and the notifications that follow
  /// it, only if a request has to be sent, so that a replay needs no network.
  void defer_handshake(JsonSpan initialize);

 private:
  Response dispatch(JsonSpan message, JsonSpan tool);
  void catch_up();
  /// False if nothing waits for this id.
  bool settle(JsonSpan id, std::optional<std::string> response);
  void end();

  Transport& transport_;

  std::mutex mutex_;
  std::map<std::string, std::promise<std::optional<std::string>>> waiting_;
  bool has_ended_ = false;

  std::mutex handshake_mutex_;
  std::vector<std::string> deferred_;
};

}  // namespace elsewise::mcp
