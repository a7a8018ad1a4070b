#include <fmt/format.h>

#include <atomic>
#include <set>
#include <thread>

#include "harness/doors/http_client.h"
#include "harness/doors/mcp/http_wire.h"
#include "harness/doors/mcp/rpc.h"
#include "harness/doors/mcp/tasks.h"
#include "harness/doors/mcp/transport.h"
#include "support/text.h"

namespace elsewise::mcp {
namespace {

std::string describe(const Fetched& fetched) {
  const HttpAnswer& answer = fetched.answer;
  if (!fetched.problem.empty()) return "no answer from the server: " + fetched.problem;
  if (const std::string_view location = header(answer.headers, "location"); !location.empty()) {
    return fmt::format("the server redirects to {}; give that as --url", location);
  }
  if (answer.status == 401) return "the server wants credentials (HTTP 401); give them with --header";
  return fmt::format("the server sent no response (HTTP {}): {}", answer.status, excerpt(answer.body, 200));
}

class HttpTransport : public Transport {
 public:
  HttpTransport(std::string url, Headers headers) : url_(std::move(url)), headers_(std::move(headers)) {}

  void open(Listener listener) override { listener_ = std::move(listener); }

  void send(JsonSpan message, JsonSpan tool) override {
    if (message["method"] == "notifications/cancelled" && cancel(message["params"]["requestId"])) return;
    HttpRequest request = make_request("POST", message, tool);
    if (is_request(message)) {
      Tasks& tasks = message["method"] == "subscriptions/listen" ? streams_ : calls_;
      tasks.start([this, request = std::move(request)] { call(request); });
      return;
    }
    client_.fetch(request, {});  // not beside the next message, which must not overtake it
    if (message["method"] == "notifications/initialized") streams_.start([this] { listen(); });
  }

  void close() override {
    calls_.finish();
    is_closing_ = true;
    streams_.finish();
    const HttpRequest request = make_request("DELETE");
    if (!header(request.headers, "mcp-session-id").empty()) client_.fetch(request, {});
  }

 private:
  HttpRequest make_request(const std::string& method, JsonSpan message = {}, JsonSpan tool = {}) {
    HttpRequest request{
        .method = method, .target = url_, .headers = headers_, .body = std::string(message.raw())};
    Headers& headers = request.headers;
    headers.emplace_back("accept", "application/json, text/event-stream");
    if (message) headers.emplace_back("content-type", "application/json");
    const std::lock_guard lock(mutex_);
    if (stated_version(message)) version_ = stated_version(message).text();
    if (message["method"] == "initialize") version_ = session_ = "";
    if (is_request(message)) is_stateless_ = static_cast<bool>(stated_version(message));
    if (!version_.empty()) headers.emplace_back("mcp-protocol-version", version_);
    if (!session_.empty()) headers.emplace_back("mcp-session-id", session_);
    if (is_stateless_ && message["method"])
      std::ranges::move(routing_headers(message, tool), back_inserter(headers));
    return request;
  }

  /// Posts a request and sees that it gets one response, if need be one that says why there was none.
  void call(const HttpRequest& request) {
    const JsonSpan message = JsonSpan::parse(request.body);
    const std::string id = canonical(message["id"]);
    bool is_answered = false;
    const auto deliver = [&](const HttpAnswer& answer, std::string_view text) {
      const JsonSpan received = JsonSpan::parse(text);
      // An error found before the server read the id has none, and can only be for this request.
      const bool is_ours =
          received["error"]["code"] || (is_response(received) && canonical(received["id"]) == id);
      if (is_ours && message["method"] == "initialize") begin_session(answer, received["result"]);
      if (is_ours) listener_.received(with_member(received, "id", id));
      if (received["method"]) listener_.received(text);
      is_answered |= is_ours;
    };
    const auto is_over = [&] { return is_answered || is_closing_ || is_cancelled(id); };

    EventStream events;
    Fetched fetched = read(request, events, deliver, is_over);
    // A server may close the stream of a long call, and have the client come back for the rest.
    while (!events.last_id().empty() && fetched.answer.status == 200 && pause(events, is_over)) {
      fetched = read(resumption(events), events, deliver, is_over);
    }
    if (!is_over()) listener_.received(failure(id, describe(fetched)));
  }

  /// Relays what the server says unasked, for as long as it offers a stream for that.
  void listen() {
    const auto deliver = [&](const HttpAnswer&, std::string_view text) {
      if (JsonSpan::parse(text)["method"]) listener_.received(text);
    };
    const auto is_over = [&] { return is_closing_.load(); };
    EventStream events;
    while (read(resumption(events), events, deliver, is_over).answer.status == 200 &&
           pause(events, is_over)) {
    }
  }

  Fetched read(const HttpRequest& request, EventStream& events,
               const std::function<void(const HttpAnswer&, std::string_view)>& deliver,
               const std::function<bool()>& is_over) {
    const auto is_stream = [](const HttpAnswer& answer) {
      return lower(header(answer.headers, "content-type")).starts_with("text/event-stream");
    };
    const auto on_bytes = [&](const HttpAnswer& answer, std::string_view added) {
      if (!is_stream(answer)) return;
      for (const std::string& event : events.feed(added)) deliver(answer, event);
    };
    Fetched fetched = client_.fetch(request, {.on_bytes = on_bytes, .cancelled = is_over});
    if (!is_stream(fetched.answer)) deliver(fetched.answer, fetched.answer.body);
    return fetched;
  }

  HttpRequest resumption(EventStream& events) {
    events.reconnect();
    HttpRequest request = make_request("GET");
    if (!events.last_id().empty()) request.headers.emplace_back("last-event-id", events.last_id());
    return request;
  }

  /// Waits as long as the server asked, and says whether to go on.
  static bool pause(const EventStream& events, const std::function<bool()>& is_over) {
    constexpr std::chrono::milliseconds tick{20};
    for (auto left = std::max(events.retry_after(), tick); left.count() > 0 && !is_over(); left -= tick) {
      std::this_thread::sleep_for(tick);
    }
    return !is_over();
  }

  void begin_session(const HttpAnswer& answer, JsonSpan result) {
    const std::lock_guard lock(mutex_);
    session_ = header(answer.headers, "mcp-session-id");
    version_ = excerpt(result["protocolVersion"].text(), 64);
  }

  /// Drops the request's stream, and says whether that is all that the era asks for.
  bool cancel(JsonSpan id) {
    const std::lock_guard lock(mutex_);
    cancelled_.insert(canonical(id));
    return is_stateless_;
  }

  bool is_cancelled(const std::string& id) {
    const std::lock_guard lock(mutex_);
    return cancelled_.contains(id);
  }

  std::string url_;
  Headers headers_;
  Listener listener_;
  HttpClient client_;
  std::atomic<bool> is_closing_ = false;

  std::mutex mutex_;
  std::string session_;
  std::string version_;
  bool is_stateless_ = false;
  std::set<std::string> cancelled_;

  Tasks calls_;
  Tasks streams_;  // these end only when closed
};

}  // namespace

std::unique_ptr<Transport> http_transport(std::string url, Headers headers) {
  return std::make_unique<HttpTransport>(std::move(url), std::move(headers));
}

}  // namespace elsewise::mcp
