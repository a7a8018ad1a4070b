#include "harness/dialects/events.h"

#include <algorithm>

#include "support/text.h"

namespace elsewise::dialects {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Takes the first line off the text. Lines end in LF, CRLF or CR.
std::string_view take_line(std::string_view& text) {
  const auto end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view line(text.begin(), end);
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

std::optional<std::string_view> field(std::string_view line, std::string_view label) {
  if (!line.starts_with(label)) return std::nullopt;
  return trim(line.substr(label.size()));
}

std::optional<std::string> error_in(JsonSpan value) {
  if (const JsonSpan error = value["error"]; error.is_object() || !error.text().empty()) {
    if (error.raw() != "false") return error_text(error);
  }
  if (value["type"] == "error" || value["object"] == "error") return error_text(value);
  return std::nullopt;
}

}  // namespace

Events::Events(std::string_view body) {
  if (body.starts_with(byte_order_mark)) body.remove_prefix(byte_order_mark.size());
  if (const JsonSpan whole = JsonSpan::parse(body)) {
    streamed_ = whole.is_array();
    values_ = streamed_ ? whole.items() : std::vector{whole};
  } else {
    read_stream(body);
  }
}

void Events::read_stream(std::string_view body) {
  std::string_view name;
  std::vector<std::string_view> data;
  while (!body.empty()) {
    const std::string_view line = take_line(body);
    if (const auto value = field(line, "event:")) name = *value;
    if (const auto value = field(line, "data:")) data.push_back(*value);
    // Gemini and llama.cpp report an error in mid-stream outside any event.
    if (line.starts_with('{') || line.starts_with("error:")) {
      const std::string_view rest =
          field(line, "error:").value_or(std::string_view(line.begin(), body.end()));
      const JsonSpan value = JsonSpan::parse(rest);
      if (value) error_ = error_in(value).value_or(error_text(value));
    }
    if (!line.empty() && !body.empty()) continue;
    if (!data.empty()) add_event(name, data);
    name = {};
    data.clear();
  }
}

void Events::add_event(std::string_view name, const std::vector<std::string_view>& lines) {
  streamed_ = true;
  std::string_view data = lines.front();
  if (lines.size() > 1) {
    std::string& joined = joined_.emplace_back();
    for (const std::string_view line : lines) joined.append(line).append("\n");
    data = joined;
  }
  if (data.empty()) return;
  const JsonSpan value = JsonSpan::parse(data);
  if (value) values_.push_back(value);
  if (name == "error") error_ = value ? error_in(value).value_or(error_text(value)) : std::string(data);
  has_done_marker_ |= data == done_marker;
  ends_unreadable_ = !value && !done_marker.starts_with(data);
}

std::optional<std::string> Events::failure(bool finished) const {
  if (error_) return error_;
  for (const JsonSpan value : values_) {
    if (auto error = error_in(value)) return error;
  }
  if (finished && !ends_unreadable_) return std::nullopt;
  return streamed_ ? "the stream ended before the reply did" : "the answer holds no whole reply";
}

std::string error_text(JsonSpan error) {
  return (error["message"].has_value() ? error["message"] : error).text();
}

std::string_view last_event(std::string_view received) {
  if (!received.ends_with("\n\n") && !received.ends_with("\n\r\n")) return {};
  received = received.substr(0, received.find_last_not_of("\r\n") + 1);
  return field(received.substr(received.rfind('\n') + 1), "data:").value_or("");
}

HttpAnswer json_answer(std::string body) {
  return {.headers = {{"content-type", "application/json"}}, .body = std::move(body)};
}

HttpAnswer stream_answer(const std::vector<std::string>& events) {
  HttpAnswer answer{.headers = {{"content-type", "text/event-stream"}}};
  for (const std::string& event : events) {
    if (const JsonSpan type = JsonSpan::parse(event)["type"]) answer.body += "event: " + type.text() + '\n';
    answer.body += "data: " + replace_all(event, "\n", "\ndata: ") + "\n\n";
  }
  return answer;
}

}  // namespace elsewise::dialects
