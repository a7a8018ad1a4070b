#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "support/json_span.h"

namespace elsewise::mcp {

/// What the server has said of its tools in tools/list. Thread-safe.
class Catalog {
 public:
  /// Sends a tools/list request, sees that its response is learnt, and returns it.
  using List = std::function<std::optional<std::string>(JsonSpan request)>;

  void learn(JsonSpan response);
  /// The entry for the tool that a request calls, or nothing. A client may call a tool before it lists any,
  /// and then they are listed here.
  std::string tool_for(JsonSpan request, const List& list);

 private:
  std::string find(const std::string& name);

  std::mutex mutex_;
  std::map<std::string, std::string> tools_;
  std::once_flag listed_;
};

}  // namespace elsewise::mcp
