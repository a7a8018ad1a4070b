// OpenTelemetry traces; each is one run. Spans come in any order, so a file's model and tool spans are
// gathered before any run is built.
#include <algorithm>
#include <set>
#include <span>
#include <unordered_map>

#include "harness/formats/trajectories/notes.h"
#include "harness/formats/trajectories/reader.h"
#include "harness/formats/trajectories/readers/spans.h"

namespace elsewise {
namespace {

using ModelSpans = std::unordered_map<std::string, const Span*>;

struct Trace {
  std::string id;
  std::unordered_map<std::string, std::string> parents;  // of every span
  std::vector<Span> calls;
  std::optional<Span> exported;  // the root span, where Elsewise wrote the trace

  void add(Span span) {
    if (!parents.emplace(span.id, span.parent).second && !span.id.empty()) return;
    if (span.find({"elsewise.run"}) != nullptr) {
      exported = std::move(span);
    } else if (is_model_span(span) || is_tool_span(span)) {
      calls.push_back(std::move(span));
    }
  }
};

/// The model spans around a span, innermost first.
std::vector<const Span*> wrappers_of(const Span& span, Trace& trace, const ModelSpans& models) {
  std::vector<const Span*> wrappers;
  std::set<std::string> visited = {span.id};
  for (std::string up = span.parent; !up.empty() && visited.insert(up).second; up = trace.parents[up]) {
    if (const auto model = models.find(up); model != models.end()) wrappers.push_back(model->second);
  }
  return wrappers;
}

/// Each layer of instrumentation wraps one model call in a span of its own. The innermost stays, and takes
/// what it lacks from those around it. A later call in the same wrapper is a sub-agent's, and takes nothing.
void unnest(Trace& trace) {
  ModelSpans models;
  for (const Span& span : trace.calls) {
    if (is_model_span(span) && !span.id.empty()) models[span.id] = &span;
  }
  std::set<std::string> outer;
  for (const auto& [id, span] : models) {
    for (const Span* wrapper : wrappers_of(*span, trace, models)) outer.insert(wrapper->id);
  }
  std::set<const Span*> inherited;
  for (Span& span : trace.calls) {
    if (!models.contains(span.id) || outer.contains(span.id)) continue;
    for (const Span* wrapper : wrappers_of(span, trace, models)) {
      if (inherited.insert(wrapper).second)
        span.attributes.insert(wrapper->attributes.begin(), wrapper->attributes.end());
    }
  }
  std::erase_if(trace.calls, [&](const Span& span) { return outer.contains(span.id); });
}

Occasion timed(Occasion occasion, const Span& span) {
  occasion.time_ms = span.start_ns / 1'000'000;
  occasion.duration_ms = std::max<std::int64_t>(span.end_ns - span.start_ns, 0) / 1'000'000;
  return occasion;
}

/// The result as the model was told it, which a framework may have worded otherwise than the tool did.
std::optional<std::string> told_result(const std::string& call_id, std::span<const Span> later) {
  const auto next = std::ranges::find_if(later, is_model_span);
  if (call_id.empty() || next == later.end()) return std::nullopt;
  const std::vector<Message> history = read_model_span(*next).history;
  const auto told =
      std::find_if(history.rbegin(), history.rend(), [&](const Message& m) { return m.call_id == call_id; });
  return told == history.rend() ? std::nullopt : std::optional(told->text);
}

void add_calls(const Trace& trace, RunBuilder& run, Problems& problems) {
  Threads threads(run);
  for (auto span = trace.calls.begin(); span != trace.calls.end(); ++span) {
    if (is_model_span(*span)) {
      LoggedCall call = read_model_span(*span);
      if (call.history.empty())
        problems.add("span " + span->id, "a model call whose messages were not captured");
      call.occasion = timed(call.occasion, *span);
      threads.add(std::move(call));
      continue;
    }
    ToolUse use = read_tool_span(*span);
    if (auto told = told_result(use.call.id, {span, trace.calls.end()})) use.result = std::move(told);
    if (!use.result && span->failure) use.result = span->failure;
    const std::optional<int> conversation = run.awaiting(use.call, std::nullopt);
    if (!conversation && use.call.arguments.empty()) use.call.arguments = "{}";
    run.add_tool(std::move(use), timed({conversation.value_or(0)}, *span));
  }
}

void add_exported_calls(const Trace& trace, RunBuilder& run) {
  const auto add_input = [&](std::string_view messages, int conversation) {
    for (Message& message : read_genai_messages(messages)) run.add_context(std::move(message), conversation);
  };
  for (const Span& span : trace.calls) {
    const std::string json = span.text({"elsewise.step"});
    const Fields notes = JsonSpan::parse(json);
    if (is_model_span(span)) {
      LoggedCall call = read_model_span(span);
      add_input(span.text({"gen_ai.input.messages"}), noted_occasion(notes).conversation);
      add_noted_reply(run, std::move(call.reply), call.occasion.usage, notes);
    } else {
      add_noted_tool(run, read_tool_span(span), notes);
    }
  }
  const std::string json = trace.exported->text({"elsewise.run"});
  const Fields notes = JsonSpan::parse(json);
  for (const JsonSpan closing : notes["closing"].items())
    add_input(closing["messages"].raw(), noted_occasion(closing).conversation);
  run.run.tools = read_span_tools(*trace.exported);
  read_run_notes(notes, run);
}

void read_trace(Trace& trace, const Reading& in) {
  RunBuilder run(in.sink, "otel");
  run.run.info.tags["trace"] = trace.id;
  if (trace.exported) {
    std::ranges::stable_sort(trace.calls, {}, [](const Span& span) {
      return read_count(JsonSpan::parse(span.text({"elsewise.step"}))["step"]);
    });
    add_exported_calls(trace, run);
  } else {
    // A tool's result comes after all that happened inside the tool, and before the next model call.
    std::ranges::stable_sort(trace.calls, {}, [](const Span& span) {
      return is_model_span(span) ? std::pair(span.start_ns, 1)
                                 : std::pair(std::max(span.start_ns, span.end_ns), 0);
    });
    unnest(trace);
    add_calls(trace, run, in.problems);
  }
  run.finish();
}

void read_traces(const Fields& /*first*/, const Reading& in) {
  std::vector<Trace> traces;
  std::unordered_map<std::string, std::size_t> positions;
  for (; const Fields* record = in.records.peek(); in.records.pop()) {
    std::vector<Span> spans = spans_in(*record);
    if (spans.empty()) in.problem("it holds no spans");
    for (Span& span : spans) {
      const auto [position, is_new] = positions.emplace(span.trace, traces.size());
      if (is_new) traces.push_back({.id = span.trace});
      traces[position->second].add(std::move(span));
    }
  }
  // A service's other traces, such as its health checks, are no runs.
  for (Trace& trace : traces) {
    if (!trace.calls.empty()) read_trace(trace, in);
  }
}

}  // namespace

const Reader spans_reader = {holds_spans, read_traces};

}  // namespace elsewise
