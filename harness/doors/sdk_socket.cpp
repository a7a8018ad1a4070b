#include "harness/doors/sdk_socket.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/doors/line_reader.h"
#include "support/error.h"
#include "support/json_span.h"

namespace elsewise {
namespace {

int call_number(JsonSpan value) { return static_cast<int>(value.integer().value_or(0)); }

ToolRequest read_call(JsonSpan message) {
  if (!message["name"].is_string()) throw bad_input("a call needs a name");
  const JsonSpan effects = message["effects"];
  if (effects.has_value() && effects != "memory" && effects != "environment" && effects != "remote") {
    throw bad_input("effects must be memory, environment or remote, not " + effects.text());
  }
  const JsonSpan arguments = message["arguments"];
  return {.name = message["name"].text(),
          .arguments = std::string(arguments ? arguments.raw() : "{}"),
          .effects = effects == "remote"        ? Effects::remote
                     : effects == "environment" ? Effects::environment
                                                : Effects::memory,
          .door = message["door"] == "mcp" ? Door::mcp : Door::sdk,
          .parent = call_number(message["parent"]),
          .aside = message["aside"].is_true(),
          .constant = message["constant"].is_true()};
}

ToolValue read_value(JsonSpan message) {
  if (const JsonSpan error = message["error"]; error.has_value())
    return {.text = error.text(), .is_error = true};
  const JsonSpan result = message["result"];
  if (result.is_string()) return {.text = result.text()};
  return {.text = std::string(result ? result.raw() : "null"), .is_json = true};
}

Outcome read_outcome(JsonSpan message) {
  const JsonSpan passed = message["passed"];
  if (!passed.is_true() && passed.raw() != "false") throw bad_input("an outcome needs passed: true or false");
  const std::optional<double> score = message["score"].number();
  return {.passed = passed.is_true(), .score = score && std::isfinite(*score) ? score : std::nullopt};
}

std::string write_verdict(const ToolVerdict& verdict) {
  std::string line = R"({"keep":true)";
  if (verdict.run_as != 0) line = fmt::format(R"({{"call":{},"run":true)", verdict.run_as);
  if (const auto& value = verdict.value) {
    line = value->is_error ? R"({"error":)" : R"({"result":)";
    line += value->is_json ? value->text : json_quote(value->text);
  }
  if (verdict.state) line += R"(,"state":)" + *verdict.state;
  // A value that a user supplied may be spread over lines, where a line end can only be white space.
  std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return line + '}';
}

std::string answer(JsonSpan message, Harness& harness, const OnHold& on_hold) {
  if (!message.is_object()) throw bad_input("a message must be one JSON object on one line");
  if (const JsonSpan state = message["state"]; state.is_object())
    harness.declare_state(std::string(state.raw()));
  const JsonSpan op = message["op"];
  const int call = call_number(message["call"]);
  if (op == "call") return write_verdict(harness.begin_tool(read_call(message), on_hold));
  if (op == "return") return write_verdict(harness.end_tool(call, read_value(message), on_hold));
  if (op == "draw") return fmt::format(R"({{"value":{}}})", harness.draw(message["purpose"].text(), call));
  if (op == "now") return fmt::format(R"({{"value":{}}})", harness.read_clock(call));
  if (op == "abort") {
    harness.abort(message["reason"].text());
    return "{}";
  }
  if (op != "outcome") throw bad_input("there is no op '" + op.text() + "'");
  harness.declare_outcome(read_outcome(message));
  return "{}";
}

std::string stop_line(std::string_view reason) {
  return fmt::format("{{\"stop\":{}}}\n", json_quote(reason));
}

}  // namespace

void serve_sdk(int connection, const BorrowHarness& harness) {
  try {
    LineReader lines(connection);
    const OnHold on_hold = [&] { write_all(connection, " "); };
    while (const std::optional<std::string> line = lines.next()) {
      try {
        const std::string text = answer(JsonSpan::parse(*line), *harness(), on_hold) + '\n';
        write_all(connection, text);
      } catch (const Error& error) {
        write_all(connection, stop_line(error.what()));
      }
    }
  } catch (const Error& error) {
    write_all(connection, stop_line(error.what()));
  }
}

}  // namespace elsewise
