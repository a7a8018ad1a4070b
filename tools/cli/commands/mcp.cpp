#include <fmt/format.h>

#include "harness/doors/mcp/harness_link.h"
#include "harness/doors/mcp/proxy.h"
#include "snapshots/hash.h"
#include "support/text.h"
#include "tools/cli/command.h"

namespace elsewise {
namespace {

Effects chosen_effects(const Arguments& arguments) {
  const std::string typed =
      arguments.text("--effects").value_or(arguments.has("--url") ? "remote" : "memory");
  if (typed == "memory") return Effects::memory;
  if (typed == "environment") return Effects::environment;
  if (typed == "remote") return Effects::remote;
  throw bad_input("--effects takes memory, environment or remote, not '" + typed + "'");
}

Headers chosen_headers(const Arguments& arguments) {
  Headers headers;
  for (const std::string& typed : arguments.texts("--header")) {
    const std::size_t colon = typed.find(':');
    if (colon == 0 || colon == std::string::npos || trim(typed).find_first_of("\r\n") != std::string::npos) {
      throw bad_input("--header takes 'NAME: VALUE' on one line");  // not echoed, as it may hold a key
    }
    headers.emplace_back(lower(trim(typed.substr(0, colon))), trim(typed.substr(colon + 1)));
  }
  return headers;
}

/// A digest, since a command or an address may hold a key.
std::string label(std::string_view server) { return sha256(server).hex().substr(0, 8); }

Output run(const Arguments& arguments) {
  const std::vector<std::string> command = arguments.texts("SERVER");
  const std::optional<std::string> url = arguments.text("--url");
  if (command.empty() != url.has_value()) {
    throw bad_input("give either a server's command or --url",
                    "For example: elsewise mcp -- python3 server.py");
  }
  mcp::ProxyOptions options{.harness = mcp::find_harness(), .effects = chosen_effects(arguments)};
  if (url) {
    if (!lower(*url).starts_with("http://") && !lower(*url).starts_with("https://")) {
      throw bad_input("--url takes an address that starts with http:// or https://");
    }
    options.server = label(url->substr(0, url->find('?')));
    mcp::run_proxy(*mcp::http_transport(*url, chosen_headers(arguments)), options);
  }
  if (arguments.has("--header")) throw bad_input("--header goes with --url");
  if (!options.harness) mcp::run_server(command);
  options.server = label(fmt::format("{}", fmt::join(command, " ")));
  mcp::run_proxy(*mcp::become_server(command), options);
}

}  // namespace

Command mcp_command() {
  return {
      .name = "mcp",
      .summary = "Stand in front of an MCP server, so that its tool calls become steps",
      .examples = {"elsewise mcp -- python3 server.py",
                   "elsewise mcp --effects environment -- mcp-server-filesystem .",
                   "elsewise mcp --url https://example.com/mcp --header \"Authorization: Bearer $TOKEN\""},
      .options = {{.name = "SERVER", .help = "The server's command, after --", .repeats = true},
                  {"--url", "URL", "A streamable HTTP server, in place of a command"},
                  {.name = "--header",
                   .value = "'NAME: VALUE'",
                   .help = "Send this with each request",
                   .repeats = true},
                  {"--effects", "KIND",
                   "Where the server keeps its state: memory (default), environment, or remote (default with "
                   "--url)"}},
      .run = run};
}

}  // namespace elsewise
