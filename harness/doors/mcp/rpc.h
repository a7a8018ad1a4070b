// JSON-RPC as MCP uses it. The two eras differ in where a request's protocol version is: agreed once by
// `initialize` (until 2025-11-25), or inside every request (from 2026-07-28).
#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "support/json_span.h"

namespace elsewise::mcp {

bool is_request(JsonSpan message);
bool is_response(JsonSpan message);
/// Absent in the handshake era.
JsonSpan stated_version(JsonSpan request);

/// `id` and `value` are JSON texts, and `member` is "result" or "error".
std::string response(std::string_view id, std::string_view member, std::string_view value);
/// A response that says what Elsewise could not do.
std::string failure(std::string_view id, std::string_view cause);
bool is_failure(JsonSpan response);

/// One line on standard error, which clients show or log.
void complain(std::string_view cause);

/// Writes whole messages to a pipe, each on one line. Thread-safe.
class MessageWriter {
 public:
  explicit MessageWriter(int descriptor) : descriptor_(descriptor) {}
  void write(std::string_view message);

 private:
  int descriptor_;
  std::mutex mutex_;
};

}  // namespace elsewise::mcp
