// The layouts in which exporters write spans. Ids stay text and times are read as integers, since both
// outgrow a double.
#include <fmt/format.h>

#include <algorithm>

#include "harness/formats/trajectories/readers/spans.h"
#include "harness/formats/trajectories/unpack.h"

namespace elsewise {
namespace {

/// Protobuf's own JSON has ids in base64, where OTLP's has hex.
std::string read_id(JsonSpan id) {
  std::string text = id.text();
  if (!text.ends_with('=')) return text;
  const std::string bytes = from_base64(text);
  return fmt::format("{:02x}", fmt::join(std::vector<unsigned char>(bytes.begin(), bytes.end()), ""));
}

std::int64_t read_nanoseconds(JsonSpan time, std::int64_t unit_ns = 1) {
  constexpr std::int64_t latest = std::int64_t{1} << 62;
  const std::optional<std::int64_t> count = JsonSpan::parse(time.text()).integer();
  if (!count) unit_ns = 1'000'000;
  return std::clamp<std::int64_t>(count.value_or(read_time(time)), 0, (latest - 1) / unit_ns) * unit_ns;
}

std::optional<std::string> read_status(JsonSpan code, JsonSpan message) {
  if (read_count(code) != 2 && !code.text().ends_with("ERROR")) return std::nullopt;
  return message.text();
}

/// OTLP's typed value as plain JSON.
std::string plain_value(const Fields& value) {
  std::vector<std::string> parts;
  for (const JsonSpan item : value["arrayValue"]["values"].items()) parts.push_back(plain_value(item));
  for (const JsonSpan member : value["kvlistValue"]["values"].items())
    parts.push_back(json_quote(member["key"].text()) + ':' + plain_value(member["value"]));
  if (value["arrayValue"]) return fmt::format("[{}]", fmt::join(parts, ","));
  if (value["kvlistValue"]) return fmt::format("{{{}}}", fmt::join(parts, ","));
  if (JsonSpan::parse(value["intValue"].text()).integer()) return value["intValue"].text();
  const JsonSpan scalar = value.any({"stringValue", "doubleValue", "boolValue", "bytesValue"});
  return std::string(scalar ? scalar.raw() : "null");
}

/// Phoenix nests its attributes where others join their names with dots.
void add_nested(Span& span, const std::string& name, JsonSpan value) {
  for (const auto& [key, member] : value.members()) add_nested(span, name + '.' + key.text(), member);
  for (int i = 0; const JsonSpan item : value.items())
    add_nested(span, fmt::format("{}.{}", name, i++), item);
  if (!value.is_object() && !value.is_array()) span.attributes[name] = value.text();
}

void add_attributes(Span& span, JsonSpan attributes) {
  for (const Fields entry : attributes.items()) {
    const JsonSpan value = entry["value"];
    span.attributes[entry["key"].text()] =
        value.is_object() ? JsonSpan::parse(plain_value(value)).text() : value.text();
  }
  for (const auto& [key, value] : attributes.members()) {
    const std::string name = key.text();
    if (name.find('.') == std::string::npos) add_nested(span, name, value);
    if (value.has_value()) span.attributes[name] = compact_text(value);
  }
}

/// A span of OTLP, or of a flat list with the names that the Python SDK and its kin use.
Span read_span(const Fields& entry) {
  const Fields ids = entry["context"].is_object() ? entry["context"] : entry.whole();
  const Fields status = entry["status"].is_object() ? entry["status"] : entry.whole();
  Span span{
      .trace = read_id(ids.any({"traceId", "trace_id"})),
      .id = read_id(ids.any({"spanId", "span_id"})),
      .parent = read_id(entry.any({"parentSpanId", "parent_span_id", "parent_id"})),
      .name = entry["name"].text(),
      .start_ns = read_nanoseconds(entry.any({"startTimeUnixNano", "start_time_unix_nano", "start_time"})),
      .end_ns = read_nanoseconds(entry.any({"endTimeUnixNano", "end_time_unix_nano", "end_time"})),
      .failure = read_status(status.any({"code", "status_code"}),
                             status.any({"message", "description", "status_message"}))};
  if (span.parent.empty()) span.parent = read_id(entry["parent"]["span_id"]);
  add_attributes(span, entry["attributes"]);
  // Messages may be kept out of the span itself, in an event of it.
  for (const Fields event : entry.any({"events", "span_events"}).items()) {
    if (event["name"] == "gen_ai.client.inference.operation.details")
      add_attributes(span, event["attributes"]);
  }
  return span;
}

Span read_jaeger_span(const Fields& entry) {
  Span span{.trace = entry["traceID"].text(),
            .id = entry["spanID"].text(),
            .parent = entry["references"].at(0)["spanID"].text(),
            .name = entry["operationName"].text(),
            .start_ns = read_nanoseconds(entry["startTime"], 1000)};
  span.end_ns = span.start_ns + read_nanoseconds(entry["duration"], 1000);
  add_attributes(span, entry["tags"]);
  if (span.text({"error"}) == "true") span.failure = span.text({"otel.status_description"});
  return span;
}

JsonSpan resources_of(const Fields& record) {
  return record.any({"resourceSpans", "resource_spans", "batches"});
}

bool is_span(const Fields& record) {
  return record.any({"spanId", "span_id", "spanID"}) || record["context"]["span_id"];
}

}  // namespace

const std::string* Span::find(std::initializer_list<std::string_view> keys) const {
  for (const std::string_view key : keys) {
    if (const auto found = attributes.find(std::string(key)); found != attributes.end())
      return &found->second;
  }
  return nullptr;
}

std::string Span::text(std::initializer_list<std::string_view> keys) const {
  const std::string* found = find(keys);
  return found == nullptr ? "" : *found;
}

bool holds_spans(const Fields& record) {
  return resources_of(record).is_array() || is_span(record["spans"].at(0)) || record["data"].at(0)["spans"] ||
         (is_span(record) && record["attributes"]);
}

std::vector<Span> spans_in(const Fields& record) {
  std::vector<Span> spans;
  const auto add = [&](const Fields& entry) {
    spans.push_back(entry["spanID"] ? read_jaeger_span(entry) : read_span(entry));
  };
  const auto add_all = [&](JsonSpan holder) { std::ranges::for_each(holder["spans"].items(), add); };
  for (const Fields resource : resources_of(record).items())
    std::ranges::for_each(resource.any({"scopeSpans", "scope_spans", "instrumentationLibrarySpans"}).items(),
                          add_all);
  std::ranges::for_each(record["data"].items(), add_all);
  is_span(record) ? add(record) : add_all(record.whole());
  return spans;
}

}  // namespace elsewise
