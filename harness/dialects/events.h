// Answers arrive as one JSON value, as server-sent events or as a JSON array of chunks. Content types are
// often missing or wrong, so the bytes decide.
#pragma once

#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/run/step.h"
#include "support/json_span.h"

namespace elsewise::dialects {

/// What closes a Chat Completions stream, and other streams that pass through a gateway.
constexpr std::string_view done_marker = "[DONE]";

/// The JSON values of an answer, in order. They point into the body, which must outlive this.
class Events {
 public:
  explicit Events(std::string_view body);
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;

  [[nodiscard]] const std::vector<JsonSpan>& values() const { return values_; }
  [[nodiscard]] bool streamed() const { return streamed_; }
  [[nodiscard]] bool has_done_marker() const { return has_done_marker_; }
  /// Why this is no whole reply, given whether the dialect saw the reply finish.
  [[nodiscard]] std::optional<std::string> failure(bool finished) const;

 private:
  void read_stream(std::string_view body);
  void add_event(std::string_view name, const std::vector<std::string_view>& lines);

  std::vector<JsonSpan> values_;
  std::list<std::string> joined_;  // data that came on several lines
  std::optional<std::string> error_;
  bool streamed_ = false;
  bool has_done_marker_ = false;
  bool ends_unreadable_ = false;
};

/// The words of an error, whether it is a string or an object with a message.
std::string error_text(JsonSpan error);

/// The data of the event that the bytes end with; empty if they end inside one.
std::string_view last_event(std::string_view received);

HttpAnswer json_answer(std::string body);
/// One event for each of `events`, named after its "type" if it has one.
HttpAnswer stream_answer(const std::vector<std::string>& events);

}  // namespace elsewise::dialects
