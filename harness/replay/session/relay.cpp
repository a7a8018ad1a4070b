#include "harness/replay/session/relay.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "support/text.h"

namespace elsewise {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int max_attempts = 4;
constexpr int max_attempts_when_limited = 8;
constexpr double max_pause_seconds = 300;
/// An agent that hangs up after this much silence has given up waiting; sooner, it has heard enough.
constexpr Seconds patience{0.2};

bool is_streamed(const HttpRequest& request, const HttpAnswer& answer) {
  const bool is_json = header(answer.headers, "content-type").starts_with("application/json");
  return answer.status == 200 &&
         (!is_json || answer.body.starts_with("data:") || answer.body.starts_with("event:") ||
          request.target.find("stream") != std::string::npos);
}

bool rejects_seed(const HttpAnswer& answer) {
  return (answer.status == 400 || answer.status == 422) &&
         lower(answer.body).find("seed") != std::string::npos;
}

Seconds retry_delay(const HttpAnswer& answer, int attempts) {
  const auto number = [&](const char* name) {
    return JsonSpan::parse(header(answer.headers, name)).number();
  };
  const double backoff = 0.1 * std::pow(3, attempts - 1);
  const auto in_ms = number("retry-after-ms");
  return Seconds(
      std::min(in_ms ? *in_ms / 1000 : number("retry-after").value_or(backoff), max_pause_seconds));
}

class Call {
 public:
  Call(Upstreams& upstreams, const RelayJob& job, HttpReply& reply)
      : upstreams_(upstreams), job_(job), reply_(reply) {}

  void run() {
    if (job_.dialect != nullptr && !upstreams_.meter().charge()) return job_.commit({.over_budget = true});
    Relayed result = attempt();
    while (should_retry(result)) result = attempt();
    upstreams_.meter().add(result.reply.usage);
    if (!reply_.begun()) job_.on_first_byte();
    if (committed_bytes_ != result.answer.body.size()) job_.commit(result);
    if (result.answer.status == 0) return;
    if (!reply_.begun()) return reply_.send(result.answer);
    if (result.whole) reply_.end();
  }

 private:
  Relayed attempt() {
    seeded_ = job_.seeded_body && upstreams_.takes_seeds(job_.route);
    HttpRequest request = job_.request;
    if (seeded_) request.body = *job_.seeded_body;
    ++attempts_;
    upstreams_.meter().wait_turn(job_.stopped);
    Fetched fetched =
        upstreams_.fetch(job_.route, std::move(request),
                         {.on_bytes = [&](const auto& answer, auto added) { pass_on(answer, added); },
                          .cancelled = [&] { return is_cancelled(); }});
    if (abandoned_) fetched.problem = "the agent gave up waiting";
    if (committed_bytes_ || heard_enough_) fetched.problem.clear();
    if (fetched.problem.empty()) return read(std::move(fetched.answer));
    const std::string problem = fmt::format("{}: {}", upstreams_.public_address(job_.route), fetched.problem);
    if (!reply_.begun() && (abandoned_ || job_.stopped())) {
      fetched.answer = {.status = 0};
    } else if (!reply_.begun()) {
      fetched.answer = error_answer(502, problem);
      fetched.answer.headers.resize(1);  // without the advice not to retry
    }
    return {.answer = std::move(fetched.answer),
            .reply = {.failure = problem},
            .whole = !reply_.begun(),
            .attempts = attempts_};
  }

  [[nodiscard]] Relayed read(HttpAnswer answer) const {
    Relayed result{.answer = std::move(answer), .attempts = attempts_};
    if (result.answer.status >= 300) {
      result.reply.failure =
          fmt::format("HTTP {}: {}", result.answer.status, excerpt(result.answer.body, 400));
    } else if (job_.dialect != nullptr) {
      result.reply = job_.dialect->read_reply(result.answer.body);
      if (heard_enough_ && job_.stopped()) result.reply.failure.reset();
    }
    return result;
  }

  void pass_on(const HttpAnswer& answer, std::string_view added) {
    if (!reply_.begun()) {
      if (job_.dialect == nullptr || !is_streamed(job_.request, answer)) return;
      job_.on_first_byte();
      reply_.begin(answer.status, answer.headers);
      added = answer.body;
    }
    if (!committed_bytes_ && job_.dialect->ends_stream(answer.body)) {
      job_.commit(read(answer));
      committed_bytes_ = answer.body.size();
    }
    reply_.write(added);
    last_byte_ = Clock::now();
  }

  bool is_cancelled() {
    if (!heard_enough_ && reply_.client_left()) {
      heard_enough_ = reply_.begun() && Clock::now() - last_byte_ < patience;
      abandoned_ = !heard_enough_;
    }
    return abandoned_ || job_.stopped();
  }

  bool should_retry(const Relayed& result) {
    if (reply_.begun() || abandoned_ || job_.stopped()) return false;
    if (seeded_ && rejects_seed(result.answer)) {
      upstreams_.note_seed_rejected(job_.route);
      return true;
    }
    const int limit = result.answer.status == 429 ? max_attempts_when_limited : max_attempts;
    if (!job_.retries || !result.transient() || attempts_ >= limit) return false;
    upstreams_.meter().pause(retry_delay(result.answer, attempts_));
    return true;
  }

  Upstreams& upstreams_;
  const RelayJob& job_;
  HttpReply& reply_;
  int attempts_ = 0;
  bool seeded_ = false;
  bool abandoned_ = false;
  bool heard_enough_ = false;
  std::optional<std::size_t> committed_bytes_;
  Clock::time_point last_byte_;
};

}  // namespace

bool Relayed::transient() const {
  const int status = answer.status;
  return reply.failure && (status < 300 || status == 408 || status == 409 || status == 429 || status >= 500);
}

void relay(Upstreams& upstreams, const RelayJob& job, HttpReply& reply) { Call(upstreams, job, reply).run(); }

}  // namespace elsewise
