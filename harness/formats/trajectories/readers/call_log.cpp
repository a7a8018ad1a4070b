// A gateway's log: one request and its response a record, with the calls of many runs interleaved.
#include <algorithm>
#include <list>

#include "harness/dialects/dialects.h"
#include "harness/formats/trajectories/items.h"

namespace elsewise {
namespace {

/// A run is closed once this many others have been heard from since.
constexpr std::size_t max_open_runs = 512;

JsonSpan body_of(JsonSpan message) { return message["body"].is_object() ? message["body"] : message; }

JsonSpan request_of(const Fields& record) {
  return record["request"].is_object() ? body_of(record["request"]) : record.whole();
}

const Dialect* dialect_of(const Fields& record) {
  if (!record["response"].is_object()) return nullptr;
  const Fields request = request_of(record);
  if (request["contents"]) return &dialects::gemini();
  if (request["input"]) return record["reward"] ? nullptr : &dialects::responses();
  if (!request["messages"]) return nullptr;
  return body_of(record["response"])["choices"] ? &dialects::chat() : &dialects::anthropic();
}

bool is_logged_call(const Fields& record) { return dialect_of(record) != nullptr; }

struct OpenRun {
  explicit OpenRun(RunSink& sink) : run(sink, "call-log") {}
  RunBuilder run;
  Threads threads{run};
};

void read_call_log(const Fields& /*first*/, const Reading& in) {
  ExchangeReader exchanges;
  std::list<OpenRun> open;  // the most recently heard from first
  for (const Fields* record = nullptr; (record = in.records.peek()) && is_logged_call(*record);
       in.records.pop()) {
    LoggedCall call = exchanges.read(*dialect_of(*record), {.body = request_of(*record).text()},
                                     {.body = body_of((*record)["response"]).text()});
    call.occasion.time_ms = read_time((*record)["timestamp"]);
    const History history(call.history);
    const auto known =
        std::ranges::max_element(open, {}, [&](OpenRun& o) { return o.threads.affinity(history); });
    if (known == open.end() || known->threads.affinity(history) == 0) {
      open.emplace_front(in.sink);
    } else {
      open.splice(open.begin(), open, known);
    }
    for (const auto& [name, value] : (*record)["metadata"].members())
      open.front().run.tag(name.text(), value);
    open.front().threads.add(std::move(call));
    for (; open.size() > max_open_runs; open.pop_back()) open.back().run.finish();
  }
  for (; !open.empty(); open.pop_back()) open.back().run.finish();
}

}  // namespace

const Reader call_log_reader = {is_logged_call, read_call_log};

}  // namespace elsewise
