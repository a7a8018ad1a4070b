#include "harness/replay/imported/tool_server.h"

#include <fmt/format.h>

#include "harness/dialects/content.h"
#include "support/error.h"

namespace elsewise {
namespace {

constexpr std::string_view greeting =
    R"({"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"elsewise","version":"1"}})";
constexpr std::string_view stateless_greeting =
    R"({"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}})";

}  // namespace

ToolServer::ToolServer(int socket) : reader_(socket), writer_(socket) {
  is_stateless_ = !JsonSpan::parse(request("initialize", std::string(greeting)))["result"];
  if (!is_stateless_) writer_.write(R"({"jsonrpc":"2.0","method":"notifications/initialized"})");
  list_tools();
}

std::string ToolServer::request(std::string_view method, std::string parameters) {
  if (is_stateless_) parameters = with_member(JsonSpan::parse(parameters), "_meta", stateless_greeting);
  writer_.write(fmt::format(R"({{"jsonrpc":"2.0","id":{},"method":"{}","params":{}}})", ++last_id_, method,
                            parameters));
  while (std::optional<std::string> line = reader_.next()) {
    const JsonSpan message = JsonSpan::parse(*line);
    if (mcp::is_response(message) && message["id"].integer() == last_id_) return std::move(*line);
    if (!mcp::is_request(message)) continue;
    const std::string_view id = message["id"].raw();
    writer_.write(message["method"] == "ping" ? mcp::response(id, "result", "{}")
                                              : mcp::failure(id, "an imported run has no client to ask"));
  }
  throw refusal(fmt::format("the MCP server ended without answering {}", method));
}

void ToolServer::list_tools() {
  std::vector<std::string> tools;
  for (std::string page = "{}"; !page.empty();) {
    const std::string response = request("tools/list", page);
    const JsonSpan result = JsonSpan::parse(response)["result"];
    if (!result) throw refusal("the MCP server does not list its tools: " + response);
    for (const JsonSpan tool : result["tools"].items()) {
      tools.push_back(
          with_member(tool, "parameters", tool["inputSchema"] ? tool["inputSchema"].raw() : "null"));
    }
    page =
        result["nextCursor"].has_value() ? fmt::format(R"({{"cursor":{}}})", result["nextCursor"].raw()) : "";
  }
  tools_ = fmt::format("[{}]", fmt::join(tools, ","));
}

ToolValue ToolServer::call(const std::string& name, const std::string& arguments) {
  const std::string response =
      request("tools/call", fmt::format(R"({{"name":{},"arguments":{}}})", json_quote(name),
                                        dialects::arguments_object({.arguments = arguments})));
  const JsonSpan message = JsonSpan::parse(response);
  const JsonSpan result = message["result"];
  if (!result) return {.text = message["error"]["message"].text(), .is_error = true};
  if (result["resultType"] == "input_required")
    throw refusal(name + " asks for input, and an imported run has no user to give it");
  const std::string text = dialects::content_text(result["content"]);
  return {.text = text.empty() ? result["structuredContent"].text() : text,
          .is_error = result["isError"].is_true()};
}

}  // namespace elsewise
