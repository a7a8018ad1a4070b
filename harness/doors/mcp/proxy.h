// The MCP door. It stands between a client, on our standard input and output, and one server, and makes each
// tool call a call of the SDK protocol. Whatever else only reads the server's state is an aside. The rest of
// the protocol passes through, except that a remote server must not be needed for a replay, so all that it
// answers is recorded.
#pragma once

#include <optional>
#include <string>

#include "harness/doors/harness.h"
#include "harness/doors/mcp/transport.h"
#include "support/files.h"

namespace elsewise::mcp {

struct ProxyOptions {
  std::optional<fs::path> harness;  // without one, every request goes to the server
  Effects effects = Effects::memory;
  std::string server;  // tells this server's asides from another's
};

/// Serves until the client or the server leaves, and then ends the process.
[[noreturn]] void run_proxy(Transport& transport, const ProxyOptions& options);

}  // namespace elsewise::mcp
