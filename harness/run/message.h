#pragma once

#include <string>
#include <vector>

namespace elsewise {

enum class Role { system, user, assistant, tool };

/// A tool call that a model asked for.
struct ToolCall {
  std::string id;  // may be empty, or repeat within a run
  std::string name;
  std::string arguments;  // as the model wrote them; usually JSON

  bool operator==(const ToolCall&) const = default;
};

/// One message in no provider's dialect. Media appear in the text as a marker such as "[image]".
struct Message {
  Role role = Role::user;
  std::string text;
  std::string reasoning;        // assistant: thinking that was sent as text
  std::vector<ToolCall> calls;  // assistant
  std::string call_id;          // tool
  std::string name;             // tool, where the dialect says
  bool is_error = false;        // tool

  bool operator==(const Message&) const = default;
};

}  // namespace elsewise
