#include "harness/doors/mcp/proxy.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "harness/doors/line_reader.h"
#include "harness/doors/mcp/catalog.h"
#include "harness/doors/mcp/harness_link.h"
#include "harness/doors/mcp/results.h"
#include "harness/doors/mcp/rpc.h"
#include "harness/doors/mcp/server_link.h"
#include "harness/doors/mcp/tasks.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise::mcp {
namespace {

constexpr std::string_view cancelled = "the client cancelled the call";
// The next request is read once this one has reached the server, so that they keep their order. One that
// takes longer than this is probably waiting for the fork, which may need the next.
constexpr std::chrono::seconds head_start{1};

bool is_any_of(JsonSpan method, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return method == name; });
}

/// No fork can change the answer to these before it has made a call.
bool describes_server(JsonSpan method) {
  return is_any_of(method, {"initialize", "server/discover", "logging/setLevel", "tools/list", "prompts/list",
                            "resources/templates/list"});
}

class Proxy {
 public:
  Proxy(Transport& transport, const ProxyOptions& options)
      : options_(options),
        transport_(transport),
        server_(transport, {.received = [this](std::string_view text) { client_.write(text); },
                            .ended = [this] { leave(); }}) {}

  [[noreturn]] void run() {
    LineReader lines(STDIN_FILENO);
    try {
      while (const std::optional<std::string> line = lines.next()) take(*line);
    } catch (const Error& error) {
      complain(error.what());
    }
    for (const std::future<void>& sent : unsent_) sent.wait();
    transport_.close();
    leave();
  }

 private:
  /// Called when a request has been sent on, or needs not be.
  using Sent = std::function<void()>;

  [[noreturn]] void leave() {
    static std::mutex leaving;
    leaving.lock();
    requests_.finish();
    std::_Exit(0);  // another thread may be blocked on the side that has not left
  }

  void take(const std::string& line) {
    const JsonSpan message = JsonSpan::parse(line);
    if (!message) {
      if (!trim(line).empty())
        client_.write(response("null", "error", R"({"code":-32700,"message":"Parse error"})"));
    } else if (is_request(message) && message["method"] == "ping" && is_remote()) {
      client_.write(
          response(message["id"].raw(), "result", "{}"));  // how many there are depends on the clock
    } else if (message["method"] == "subscriptions/listen" && is_remote()) {
      client_.write(
          response(message["id"].raw(), "error", R"({"code":-32601,"message":"Method not found"})"));
    } else if (is_request(message) && message["method"] != "subscriptions/listen") {
      start(line);
    } else {
      server_.send(message);
    }
  }

  void start(const std::string& line) {
    std::promise<void> sent;
    std::future<void> is_sent = sent.get_future();
    requests_.start([this, line, sent = std::optional(std::move(sent))]() mutable {
      serve(JsonSpan::parse(line), [&] { sent.reset(); });
      sent.reset();
    });
    if (is_sent.wait_for(head_start) != std::future_status::ready) unsent_.push_back(std::move(is_sent));
  }

  void serve(JsonSpan request, const Sent& sent) {
    try {
      if (const ServerLink::Response answer = respond(request, sent); answer.text)
        client_.write(*answer.text);
    } catch (const Error& error) {
      complain(error.what());
      client_.write(failure(request["id"].raw(), error.what()));
    }
  }

  ServerLink::Response respond(JsonSpan request, const Sent& sent) {
    const std::string tool =
        catalog_.tool_for(request, [this](JsonSpan list) { return respond(list, [] {}).text; });
    ServerLink::Response answer;
    const auto ask_server = [&] {
      has_asked_server_ = true;
      std::future<ServerLink::Response> pending = server_.request(request, JsonSpan::parse(tool));
      sent();
      answer = pending.get();
      return std::move(answer.text);
    };
    const auto let_others_pass = [&] {
      sent();
      answer.passed_on = {};
    };
    answer.text = is_recorded(request)
                      ? through_harness(request, JsonSpan::parse(tool), ask_server, let_others_pass)
                      : ask_server();
    if (answer.text && request["method"] == "tools/list") catalog_.learn(JsonSpan::parse(*answer.text));
    return answer;
  }

  std::optional<std::string> through_harness(JsonSpan request, JsonSpan tool,
                                             const std::function<std::optional<std::string>()>& ask_server,
                                             const OnHold& on_hold) {
    HarnessLink harness(*options_.harness, on_hold);
    const ToolRequest call = as_call(request);
    ToolVerdict verdict{.run_as = resume(call, request)};
    if (verdict.run_as == 0) verdict = harness.begin(call);
    if (const int number = verdict.run_as) {
      std::optional<std::string> own = ask_server();
      if (own && JsonSpan::parse(*own)["result"]["resultType"] == "input_required") {
        suspend(call, number);
        return own;
      }
      const ToolValue value = own ? value_of(request, JsonSpan::parse(*own), tool)
                                  : ToolValue{.text = std::string(cancelled), .is_error = true};
      verdict.value = harness.end(number, value).value.value_or(value);
      if (!own) return std::nullopt;
      // An outage is not the agent's failure, and must not count as one.
      if (is_remote() && is_failure(JsonSpan::parse(*own)))
        harness.abort(JsonSpan::parse(*own)["error"]["message"].text());
    } else if (request["method"] == "initialize") {
      server_.defer_handshake(request);
    }
    if (verdict.value->is_error && verdict.value->text == cancelled) return std::nullopt;  // as it will again
    // Even the server's own answer is rebuilt, so that the client sees the same bytes in a run and its
    // replay.
    try {
      return response_for(request, *verdict.value, tool);
    } catch (const Error& error) {
      harness.abort(error.what());
      throw;
    }
  }

  [[nodiscard]] bool is_remote() const { return options_.harness && options_.effects == Effects::remote; }

  [[nodiscard]] bool is_recorded(JsonSpan request) const {
    // A task's id is the server's to make, so a replayed one would mean nothing to it.
    if (!options_.harness || request["params"]["task"] || request["method"].text().starts_with("tasks/"))
      return false;
    return is_remote() ||
           is_any_of(request["method"], {"tools/call", "prompts/get", "resources/list", "resources/read"});
  }

  [[nodiscard]] ToolRequest as_call(JsonSpan request) const {
    const JsonSpan params = request["params"];
    if (request["method"] == "tools/call") {
      const std::string_view arguments = params["arguments"].has_value() ? params["arguments"].raw() : "{}";
      return {
          .name = params["name"].text(), .arguments = std::string(arguments), .effects = options_.effects};
    }
    std::string arguments = with_member(params, "server", json_quote(options_.server));
    for (const char* changing : {"_meta", "clientInfo", "capabilities", "inputResponses", "requestState"}) {
      arguments = without_member(JsonSpan::parse(arguments), changing);
    }
    return {.name = request["method"].text(),
            .arguments = arguments,
            .effects = options_.effects,
            .aside = true,
            .constant = is_remote() && !has_asked_server_ && describes_server(request["method"])};
  }

  // A server that needs input has the client send the request again with it. The rounds make one call.
  void suspend(const ToolRequest& call, int number) {
    const std::lock_guard lock(mutex_);
    suspended_.emplace(call.name + canonical(JsonSpan::parse(call.arguments)), number);
  }

  int resume(const ToolRequest& call, JsonSpan request) {
    if (!request["params"]["inputResponses"] && !request["params"]["requestState"]) return 0;
    const std::lock_guard lock(mutex_);
    const auto found = suspended_.extract(call.name + canonical(JsonSpan::parse(call.arguments)));
    return found ? found.mapped() : 0;
  }

  const ProxyOptions& options_;
  Transport& transport_;
  MessageWriter client_{STDOUT_FILENO};
  Catalog catalog_;
  Tasks requests_;
  std::vector<std::future<void>> unsent_;
  std::atomic<bool> has_asked_server_ = false;
  std::mutex mutex_;
  std::multimap<std::string, int> suspended_;
  ServerLink server_;  // last, since it starts calling back at once
};

}  // namespace

void run_proxy(Transport& transport, const ProxyOptions& options) { Proxy(transport, options).run(); }

}  // namespace elsewise::mcp
