#include "harness/doors/mcp/catalog.h"

#include <fmt/format.h>

namespace elsewise::mcp {
namespace {

constexpr int max_pages = 1000;

/// `meta` is that of the client's own request, which from 2026-07-28 says who is asking.
void list_every_page(JsonSpan meta, const Catalog::List& list) {
  const std::string first = meta ? with_member({}, "_meta", without_member(meta, "progressToken")) : "{}";
  std::string params = first;
  for (int page = 1; page <= max_pages; ++page) {
    const std::string request = fmt::format(
        R"({{"jsonrpc":"2.0","id":"elsewise-list-{}","method":"tools/list","params":{}}})", page, params);
    const std::string response = list(JsonSpan::parse(request)).value_or("");
    const JsonSpan cursor = JsonSpan::parse(response)["result"]["nextCursor"];
    if (!cursor.has_value()) return;
    params = with_member(JsonSpan::parse(first), "cursor", cursor.raw());
  }
}

}  // namespace

void Catalog::learn(JsonSpan response) {
  const std::lock_guard lock(mutex_);
  for (const JsonSpan tool : response["result"]["tools"].items()) tools_[tool["name"].text()] = tool.raw();
}

std::string Catalog::tool_for(JsonSpan request, const List& list) {
  if (request["method"] != "tools/call") return "";
  const std::string name = request["params"]["name"].text();
  if (find(name).empty()) std::call_once(listed_, list_every_page, request["params"]["_meta"], list);
  return find(name);
}

std::string Catalog::find(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto found = tools_.find(name);
  return found == tools_.end() ? "" : found->second;
}

}  // namespace elsewise::mcp
