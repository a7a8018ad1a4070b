#include "harness/doors/http.h"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "support/files.h"
#include "support/json_span.h"
#include "support/text.h"

namespace elsewise {
namespace {

namespace http = boost::beast::http;
using Parser = http::request_parser<http::string_body>;

constexpr std::size_t read_bytes = 1 << 16;
constexpr std::uint32_t max_header_bytes = 1 << 20;

std::string reply_head(int status, const Headers& headers) {
  std::string head = fmt::format("HTTP/1.1 {} {}\r\n", status,
                                 std::string(http::obsolete_reason(http::int_to_status(status))));
  for (const auto& [name, value] : headers) {
    const bool one_line = (name + value).find_first_of("\r\n") == std::string::npos;
    if (one_line && !is_hop_header(name)) head.append(name).append(": ").append(value).append("\r\n");
  }
  return head;
}

/// Feeds the parser one whole request. False if the connection closed or the request was refused.
bool read_request(int connection, boost::beast::flat_buffer& buffer, Parser& parser) {
  bool starved = buffer.size() == 0;
  while (!parser.is_done()) {
    if (starved) {
      const ssize_t count = ::read(connection, buffer.prepare(read_bytes).data(), read_bytes);
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) return false;
      buffer.commit(count);
    }
    const bool had_header = parser.is_header_done();
    boost::beast::error_code error;
    buffer.consume(parser.put(buffer.data(), error));
    starved = error == http::error::need_more || buffer.size() == 0;
    if (error && error != http::error::need_more) {
      HttpReply(connection)
          .send(error == http::error::body_limit
                    ? error_answer(413, "the request is over the limit of 256 MiB")
                    : error_answer(400, error.message()));
      return false;
    }
    if (!had_header && parser.is_header_done() && !parser.get()[http::field::expect].empty()) {
      write_all(connection, "HTTP/1.1 100 Continue\r\n\r\n");
    }
  }
  return true;
}

}  // namespace

std::string_view header(const Headers& headers, std::string_view name) {
  const auto found = std::ranges::find(headers, name, &Headers::value_type::first);
  return found == headers.end() ? std::string_view() : found->second;
}

bool is_hop_header(std::string_view name) {
  constexpr std::array<std::string_view, 12> names = {"connection",
                                                      "keep-alive",
                                                      "transfer-encoding",
                                                      "content-length",
                                                      "content-encoding",
                                                      "accept-encoding",
                                                      "host",
                                                      "expect",
                                                      "upgrade",
                                                      "te",
                                                      "trailer",
                                                      "proxy-connection"};
  return std::ranges::find(names, name) != names.end();
}

void HttpReply::send(const HttpAnswer& answer) {
  begun_ = ended_ = true;
  write_all(connection_,
            fmt::format("{}content-length: {}\r\n\r\n{}", reply_head(answer.status, answer.headers),
                        answer.body.size(), answer.body));
}

void HttpReply::begin(int status, const Headers& headers) {
  begun_ = true;
  write_all(connection_, reply_head(status, headers) + "transfer-encoding: chunked\r\n\r\n");
}

void HttpReply::write(std::string_view bytes) const {
  if (!bytes.empty()) write_all(connection_, fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes));
}

void HttpReply::end() {
  ended_ = true;
  write_all(connection_, "0\r\n\r\n");
}

bool HttpReply::client_left() const {
  pollfd watched{connection_, POLLRDHUP, 0};
  return ::poll(&watched, 1, 0) > 0;
}

HttpAnswer error_answer(int status, std::string_view message) {
  return {status,
          {{"content-type", "application/json"}, {"x-should-retry", "false"}},
          fmt::format(R"({{"type":"error","error":{{"type":"elsewise","code":{},"message":{}}}}})", status,
                      json_quote(fmt::format("elsewise: {}", message)))};
}

void serve_http(int connection, const HttpHandler& handler) {
  boost::beast::flat_buffer buffer;
  for (bool open = true; open;) {
    Parser parser;
    parser.body_limit(max_body_bytes);
    parser.header_limit(max_header_bytes);
    if (!read_request(connection, buffer, parser)) return;
    auto& message = parser.get();
    HttpRequest request{
        std::string(message.method_string()), std::string(message.target()), {}, std::move(message.body())};
    for (const auto& field : message) {
      request.headers.emplace_back(lower(std::string(field.name_string())), std::string(field.value()));
    }
    HttpReply reply(connection);
    handler(std::move(request), reply);
    open = reply.ended() && message.keep_alive();
  }
}

}  // namespace elsewise
