#include "harness/doors/mcp/server_link.h"

#include <utility>

#include "harness/doors/mcp/rpc.h"

namespace elsewise::mcp {
namespace {

constexpr std::string_view gone = "the server has exited";

}  // namespace

ServerLink::ServerLink(Transport& transport, Transport::Listener listener) : transport_(transport) {
  const auto received = [this, pass_on = std::move(listener.received)](std::string_view text) {
    const JsonSpan message = JsonSpan::parse(text);
    if (!is_response(message) || !settle(message["id"], std::string(text))) pass_on(text);
  };
  const auto ended = [this, pass_on = std::move(listener.ended)] {
    end();
    pass_on();
  };
  transport_.open({.received = received, .ended = ended});
}

std::future<ServerLink::Response> ServerLink::request(JsonSpan message, JsonSpan tool) {
  catch_up();
  return dispatch(message, tool);
}

void ServerLink::send(JsonSpan message, JsonSpan tool) {
  if (is_request(message)) {
    catch_up();
  } else if (message["method"] == "notifications/cancelled") {
    settle(message["params"]["requestId"], std::nullopt);
  } else if (message["method"]) {
    const std::lock_guard lock(handshake_mutex_);
    if (!deferred_.empty()) {
      deferred_.emplace_back(message.raw());
      return;
    }
  }
  transport_.send(message, tool);
}

void ServerLink::defer_handshake(JsonSpan initialize) {
  const std::lock_guard lock(handshake_mutex_);
  deferred_ = {with_member(initialize, "id", R"("elsewise-initialize")")};
}

void ServerLink::catch_up() {
  const std::lock_guard lock(handshake_mutex_);
  for (const std::string& text : std::exchange(deferred_, {})) {
    const JsonSpan message = JsonSpan::parse(text);
    if (is_request(message)) {
      dispatch(message, {}).get();
    } else {
      transport_.send(message, {});
    }
  }
}

std::future<ServerLink::Response> ServerLink::dispatch(JsonSpan message, JsonSpan tool) {
  std::unique_lock lock(mutex_);
  std::future<Response> response = (waiting_[canonical(message["id"])] = {}).get_future();
  const bool has_ended = has_ended_;
  lock.unlock();
  if (has_ended) {
    end();
  } else {
    transport_.send(message, tool);
  }
  return response;
}

bool ServerLink::settle(JsonSpan id, std::optional<std::string> text) {
  std::unique_lock lock(mutex_);
  auto waiter = waiting_.extract(canonical(id));
  lock.unlock();
  if (!waiter) return false;
  Response response{std::move(text)};
  const std::future<void> passed_on = response.passed_on.get_future();
  std::exchange(waiter, {}).mapped().set_value(std::move(response));
  passed_on.wait();
  return true;
}

void ServerLink::end() {
  const std::lock_guard lock(mutex_);
  has_ended_ = true;
  for (auto& [id, waiter] : std::exchange(waiting_, {})) waiter.set_value({failure(id, gone)});
}

}  // namespace elsewise::mcp
