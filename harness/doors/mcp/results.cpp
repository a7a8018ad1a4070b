#include "harness/doors/mcp/results.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "harness/doors/mcp/rpc.h"
#include "support/error.h"

namespace elsewise::mcp {
namespace {

constexpr std::string_view protocol_error = "JSON-RPC error: ";

bool has_type(JsonSpan value, JsonSpan type) {
  if (type.is_array())
    return std::ranges::any_of(type.items(), [&](JsonSpan one) { return has_type(value, one); });
  if (type == "object") return value.is_object();
  if (type == "array") return value.is_array();
  if (type == "string") return value.is_string();
  if (type == "number" || type == "integer") return value.number().has_value();
  if (type == "boolean") return value.is_true() || value.raw() == "false";
  return type != "null" || !value.has_value();
}

/// Checks types and required members: enough to tell the ways of wrapping a value apart, and to catch a slip.
bool fits(JsonSpan value, JsonSpan schema) {
  if (!value || !has_type(value, schema["type"])) return false;
  const auto fits_option = [&](JsonSpan option) { return fits(value, option); };
  if (schema["anyOf"] && std::ranges::none_of(schema["anyOf"].items(), fits_option)) return false;
  for (const JsonSpan name : schema["required"].items()) {
    if (value.is_object() && !value[name.text()]) return false;
  }
  for (const auto& [name, property] : schema["properties"].members()) {
    if (const JsonSpan member = value[name.text()]; member && !fits(member, property)) return false;
  }
  return std::ranges::all_of(value.items(), [&](JsonSpan item) { return fits(item, schema["items"]); });
}

/// Servers write the text as the JSON of the structure, or wrap the text or its JSON in an only member.
std::optional<std::string> structure(const std::string& text, JsonSpan schema) {
  const std::string quoted = json_quote(text);
  std::vector<std::string> candidates = {text, quoted};
  if (const auto properties = schema["properties"].members(); properties.size() == 1) {
    const std::string name = properties.front().first.text();
    candidates = {with_member({}, name, text), with_member({}, name, quoted)};
    // A string wrapped under one of the SDKs' own names is the text itself, even where that reads as JSON.
    if (properties.front().second["type"] == "string" && (name == "content" || name == "result")) {
      candidates = {candidates.back()};
    } else if (JsonSpan::parse(text)[name]) {
      candidates.insert(candidates.begin(), text);
    }
  }
  const auto found = std::ranges::find_if(
      candidates, [&](const std::string& json) { return fits(JsonSpan::parse(json), schema); });
  return found == candidates.end() ? std::nullopt : std::optional(*found);
}

std::optional<std::string> text_result(const ToolValue& value, JsonSpan tool) {
  std::string result = fmt::format(R"({{"content":[{{"type":"text","text":{}}}])", json_quote(value.text));
  if (value.is_error) return result + R"(,"isError":true})";
  if (tool["outputSchema"].has_value()) {
    const std::optional<std::string> structured = structure(value.text, tool["outputSchema"]);
    if (!structured) return std::nullopt;
    result += R"(,"structuredContent":)" + *structured;
  }
  return result + '}';
}

/// The result less the members that say nothing about this call.
std::string essence(JsonSpan result) {
  std::string kept = without_member(result, "resultType");
  if (!result["isError"].is_true()) kept = without_member(JsonSpan::parse(kept), "isError");
  if (without_member(result["_meta"], "io.modelcontextprotocol/serverInfo") == "{}") {
    kept = without_member(JsonSpan::parse(kept), "_meta");
  }
  return kept;
}

bool is_whole_result(JsonSpan value) {
  const auto is_block = [](JsonSpan block) { return block["type"].is_string(); };
  return value["content"].is_array() && std::ranges::all_of(value["content"].items(), is_block);
}

}  // namespace

ToolValue value_of(JsonSpan request, JsonSpan response, JsonSpan tool) {
  if (const JsonSpan error = response["error"]) {
    return {.text = fmt::format("{}{}", protocol_error, error.raw()), .is_error = true};
  }
  const JsonSpan result = response["result"];
  if (request["method"] != "tools/call")
    return {.text = std::string(result ? result.raw() : "{}"), .is_json = true};
  const std::string whole = essence(result);
  ToolValue text{.text = result["content"].at(0)["text"].text(), .is_error = result["isError"].is_true()};
  const std::optional<std::string> again = text_result(text, tool);
  if (again && canonical(JsonSpan::parse(*again)) == canonical(JsonSpan::parse(whole))) return text;
  return {.text = result["content"] ? whole : with_member(JsonSpan::parse(whole), "content", "[]"),
          .is_json = true};
}

std::string response_for(JsonSpan request, const ToolValue& value, JsonSpan tool) {
  const std::string_view id = request["id"].raw();
  if (value.is_error && value.text.starts_with(protocol_error)) {
    const JsonSpan error = JsonSpan::parse(std::string_view(value.text).substr(protocol_error.size()));
    if (error.is_object()) return response(id, "error", error.raw());
  }
  if (request["method"] != "tools/call") {
    return value.is_json ? response(id, "result", value.text) : failure(id, value.text);
  }
  std::optional<std::string> result =
      value.is_json && is_whole_result(JsonSpan::parse(value.text)) ? value.text : text_result(value, tool);
  if (!result) {
    throw bad_input(
        fmt::format("the result given for {} does not fit its output schema, so the client would "
                    "reject it; give JSON that fits {}",
                    tool["name"].text(), canonical(tool["outputSchema"])));
  }
  if (stated_version(request)) result = with_member(JsonSpan::parse(*result), "resultType", R"("complete")");
  return response(id, "result", *result);
}

}  // namespace elsewise::mcp
