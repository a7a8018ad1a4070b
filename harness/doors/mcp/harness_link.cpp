#include "harness/doors/mcp/harness_link.h"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <fstream>

#include "harness/doors/mcp/rpc.h"
#include "support/error.h"

namespace elsewise::mcp {
namespace {

/// What follows `prefix` in the first entry of a /proc file that starts with it.
std::optional<std::string> proc_entry(const fs::path& file, char separator, std::string_view prefix) {
  std::ifstream in("/proc" / file);
  for (std::string entry; std::getline(in, entry, separator);) {
    if (entry.starts_with(prefix)) return entry.substr(prefix.size());
  }
  return std::nullopt;
}

}  // namespace

std::optional<fs::path> find_harness() {
  for (std::optional<fs::path> process = "self"; process;
       process = proc_entry(*process / "status", '\n', "PPid:\t")) {
    if (const auto socket = proc_entry(*process / "environ", '\0', "ELSEWISE_SOCKET=")) {
      return socket->empty() ? std::nullopt : std::optional<fs::path>(*socket);
    }
  }
  return std::nullopt;
}

HarnessLink::HarnessLink(const fs::path& socket, OnHold on_hold)
    : socket_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)),
      answers_(socket_.get()),
      on_hold_(std::move(on_hold)) {
  sockaddr_un address{.sun_family = AF_UNIX};
  socket.native().copy(address.sun_path, sizeof address.sun_path - 1);
  if (::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw system_error("reach the harness at " + socket.string());
  }
}

ToolVerdict HarnessLink::begin(const ToolRequest& request) {
  constexpr std::array effects = {"memory", "environment", "remote"};
  return ask(fmt::format(
      R"({{"op":"call","door":"mcp","name":{},"arguments":{},"effects":"{}","aside":{},"constant":{}}})",
      json_quote(request.name), request.arguments, effects.at(static_cast<std::size_t>(request.effects)),
      request.aside, request.constant));
}

ToolVerdict HarnessLink::end(int call, const ToolValue& value) {
  return ask(fmt::format(R"({{"op":"return","call":{},"{}":{}}})", call, value.is_error ? "error" : "result",
                         value.is_json ? value.text : json_quote(value.text)));
}

void HarnessLink::abort(std::string_view reason) {
  ask(fmt::format(R"({{"op":"abort","reason":{}}})", json_quote(reason)));
}

ToolVerdict HarnessLink::ask(std::string_view message) {
  MessageWriter(socket_.get()).write(message);
  if (char first = 0; ::recv(socket_.get(), &first, 1, MSG_PEEK) == 1 && first == ' ') on_hold_();
  const std::optional<std::string> line = answers_.next();
  if (!line) throw refusal("the harness is gone");
  const JsonSpan answer = JsonSpan::parse(*line);
  if (answer["stop"]) throw refusal(answer["stop"].text());
  if (answer["error"]) return {.value = ToolValue{.text = answer["error"].text(), .is_error = true}};
  if (const JsonSpan result = answer["result"]) {
    const bool is_text = result.is_string();
    return {.value =
                ToolValue{.text = is_text ? result.text() : std::string(result.raw()), .is_json = !is_text}};
  }
  return {.run_as = static_cast<int>(answer["call"].integer().value_or(0))};
}

}  // namespace elsewise::mcp
