#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "harness/run/step.h"

namespace elsewise {

inline constexpr std::size_t max_body_bytes = std::size_t{256} << 20;

struct HttpRequest {
  std::string method;
  std::string target;  // path and query
  Headers headers;     // names in lower case
  std::string body;
};

/// A header's value, or nothing.
std::string_view header(const Headers& headers, std::string_view name);
/// True for headers that describe one connection or one encoding, which a proxy must not pass on.
bool is_hop_header(std::string_view name);

/// The answer to one request: `send` it whole, or `begin`, `write` and `end` it. A client that has left is
/// not an error.
class HttpReply {
 public:
  explicit HttpReply(int connection) : connection_(connection) {}

  void send(const HttpAnswer& answer);
  void begin(int status, const Headers& headers);
  void write(std::string_view bytes) const;
  void end();

  [[nodiscard]] bool begun() const { return begun_; }
  [[nodiscard]] bool ended() const { return ended_; }
  [[nodiscard]] bool client_left() const;

 private:
  int connection_;
  bool begun_ = false;
  bool ended_ = false;
};

/// An error in the shape that model clients parse, which they are told not to retry.
HttpAnswer error_answer(int status, std::string_view message);

using HttpHandler = std::function<void(HttpRequest, HttpReply&)>;
/// Serves HTTP/1.1 on a connection until it closes. A reply left unended closes it, which is how a
/// client learns that a stream was cut.
void serve_http(int connection, const HttpHandler& handler);

}  // namespace elsewise
