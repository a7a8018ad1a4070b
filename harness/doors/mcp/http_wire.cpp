#include "harness/doors/mcp/http_wire.h"

#include <openssl/evp.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "harness/doors/mcp/rpc.h"
#include "support/text.h"

namespace elsewise::mcp {
namespace {

/// A value that a header cannot carry as it is goes in base64.
std::string header_value(const std::string& text) {
  const bool is_plain = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
  if (is_plain && !text.empty() && trim(text) == text && !text.starts_with("=?base64?")) return text;
  std::string coded((text.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(coded.data()),
                  reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
  return "=?base64?" + coded + "?=";
}

bool is_header_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](char c) { return c > ' ' && c <= '~' && c != ':'; });
}

void add_parameters(Headers& headers, JsonSpan arguments, JsonSpan schema) {
  for (const auto& [name, property] : schema["properties"].members()) {
    const JsonSpan value = arguments[name.text()];
    const std::string token = property["x-mcp-header"].text();
    if (value.is_object()) {
      add_parameters(headers, value, property);
    } else if (value.has_value() && is_header_name(token)) {
      headers.emplace_back("mcp-param-" + lower(token), header_value(value.text()));
    }
  }
}

}  // namespace

Headers routing_headers(JsonSpan request, JsonSpan tool) {
  const JsonSpan method = request["method"];
  const JsonSpan params = request["params"];
  Headers headers = {{"mcp-method", header_value(method.text())}};
  if (method == "tools/call" || method == "prompts/get" || method == "resources/read") {
    headers.emplace_back("mcp-name",
                         header_value(params[method == "resources/read" ? "uri" : "name"].text()));
  }
  add_parameters(headers, params["arguments"], tool["inputSchema"]);
  return headers;
}

std::vector<std::string> EventStream::feed(std::string_view bytes) {
  std::vector<std::string> events;
  for (const char c : bytes) {
    if (c != '\n') {
      if (c != '\r') line_ += c;
      continue;
    }
    const std::string line = std::exchange(line_, {});
    const std::string_view value = trim(std::string_view(line).substr(line.find(':') + 1));
    if (line.starts_with("data:")) data_.append(value).append("\n");
    if (line.starts_with("id:")) id_ = value;
    if (int ms = 0;
        line.starts_with("retry:") && std::from_chars(value.begin(), value.end(), ms).ec == std::errc()) {
      retry_after_ = std::chrono::milliseconds(ms);
    }
    if (!line.empty()) continue;
    last_id_ = id_;
    if (const std::string data = std::exchange(data_, {}); !trim(data).empty())
      events.emplace_back(trim(data));
  }
  return events;
}

void EventStream::reconnect() {
  line_.clear();
  data_.clear();
  id_ = last_id_;
}

}  // namespace elsewise::mcp
