#include "harness/doors/model_proxy.h"

#include <fmt/format.h>

#include "support/error.h"

namespace elsewise {

std::string proxy_url(std::uint16_t port, std::string_view token) {
  return fmt::format("http://127.0.0.1:{}/{}/", port, token);
}

void serve_model_proxy(int connection, std::string_view token, const BorrowHarness& harness) {
  const std::string prefix = fmt::format("/{}/", token);
  serve_http(connection, [&](HttpRequest request, HttpReply& reply) {
    if (!request.target.starts_with(prefix))
      return reply.send(error_answer(403, "this proxy serves one agent"));
    // Clients that try a WebSocket first fall back to HTTP at once on this status.
    if (header(request.headers, "upgrade") == "websocket") return reply.send(error_answer(426, "use HTTP"));
    if (!header(request.headers, "content-encoding").empty()) {
      return reply.send(error_answer(415, "turn the client's request compression off"));
    }
    const std::size_t route_end = request.target.find_first_of("/?", prefix.size());
    const std::string route = request.target.substr(0, route_end).substr(prefix.size());
    request.target.erase(0, route_end);
    try {
      harness()->call_model(route, std::move(request), reply);
    } catch (const Error& error) {
      if (!reply.begun()) reply.send(error_answer(400, error.what()));
    }
  });
}

}  // namespace elsewise
