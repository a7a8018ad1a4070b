#include "harness/doors/mcp/rpc.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "support/files.h"
#include "support/text.h"

namespace elsewise::mcp {
namespace {

constexpr std::string_view speaker = "elsewise mcp: ";

}  // namespace

bool is_request(JsonSpan message) { return message["method"] && message["id"]; }

bool is_response(JsonSpan message) { return message["id"] && !message["method"]; }

JsonSpan stated_version(JsonSpan request) {
  return request["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"];
}

std::string response(std::string_view id, std::string_view member, std::string_view value) {
  return fmt::format(R"({{"jsonrpc":"2.0","id":{},"{}":{}}})", id, member, value);
}

std::string failure(std::string_view id, std::string_view cause) {
  const std::string message = json_quote(fmt::format("{}{}", speaker, cause));
  return response(id, "error", fmt::format(R"({{"code":-32603,"message":{}}})", message));
}

bool is_failure(JsonSpan response) { return response["error"]["message"].text().starts_with(speaker); }

void complain(std::string_view cause) {
  write_all(STDERR_FILENO, printable(fmt::format("{}{}\n", speaker, cause)));
}

void MessageWriter::write(std::string_view message) {
  std::string line(message);
  std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  const std::lock_guard lock(mutex_);
  write_all(descriptor_, line + '\n');
}

}  // namespace elsewise::mcp
