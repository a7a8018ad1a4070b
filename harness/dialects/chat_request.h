// Writes messages as Chat Completions, which nearly every server speaks: an imported run has no requests
// of its own to send again.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/run/message.h"

namespace elsewise {

/// `tools_json` is an array of {name, description, parameters}, or empty. Logs pair calls and results
/// loosely and servers insist on it, so each call is given a unique id and exactly one result; a result
/// that no call asked for becomes a user message.
std::string write_chat_request(std::string_view model, std::string_view tools_json,
                               const std::vector<Message>& messages);

/// One item of "messages", with its ids as they are.
std::string write_chat_message(const Message& message);

}  // namespace elsewise
