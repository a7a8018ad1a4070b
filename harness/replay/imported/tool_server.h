#pragma once

#include <string>

#include "harness/doors/harness.h"
#include "harness/doors/line_reader.h"
#include "harness/doors/mcp/rpc.h"

namespace elsewise {

/// A client of an MCP server on the other end of a socket. Throws Error once the server has gone.
class ToolServer {
 public:
  explicit ToolServer(int socket);

  /// As `Run::tools` has them.
  [[nodiscard]] const std::string& tools() const { return tools_; }
  /// A failure of the tool, or the server's refusal of the call, is a value too.
  ToolValue call(const std::string& name, const std::string& arguments);

 private:
  std::string request(std::string_view method, std::string parameters);
  void list_tools();

  LineReader reader_;
  mcp::MessageWriter writer_;
  int last_id_ = 0;
  bool is_stateless_ = false;
  std::string tools_;
};

}  // namespace elsewise
