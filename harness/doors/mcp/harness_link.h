#pragma once

#include <optional>
#include <string>

#include "harness/doors/harness.h"
#include "harness/doors/line_reader.h"
#include "support/files.h"

namespace elsewise::mcp {

/// The harness's socket. MCP clients start a server with almost no environment, so it is also looked for in
/// that of this process's ancestors.
std::optional<fs::path> find_harness();

/// One connection of the SDK protocol. Each method throws Error if the run has been stopped.
class HarnessLink {
 public:
  HarnessLink(const fs::path& socket, OnHold on_hold);

  ToolVerdict begin(const ToolRequest& request);
  ToolVerdict end(int call, const ToolValue& value);
  /// Ends a trial as broken. A recording goes on.
  void abort(std::string_view reason);

 private:
  ToolVerdict ask(std::string_view message);

  Descriptor socket_;
  LineReader answers_;
  OnHold on_hold_;
};

}  // namespace elsewise::mcp
