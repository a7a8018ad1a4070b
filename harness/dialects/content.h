// What the dialects have in common: content that is a string or a list of parts, and messages with a role.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/dialects/dialect.h"

namespace elsewise::dialects {

using TextEdit = std::function<std::string(std::string_view)>;

/// A path less its query and any closing slash.
std::string_view endpoint(std::string_view path);

/// The first of two spellings of a member that has a value.
JsonSpan either(JsonSpan object, std::string_view key, std::string_view other_key);
std::int64_t count_of(JsonSpan number);

/// Adds a piece to a text, on a line of its own.
void add_line(std::string& text, std::string_view piece);
/// A part's text, or a marker such as "[image]".
std::string part_text(JsonSpan part);
std::string content_text(JsonSpan content);
/// Content that reads as `text`. Content that already does is kept, with its media.
std::string content_saying(JsonSpan content, std::string_view text);
/// The content with each of its texts edited, or nothing if none of it is left.
std::optional<std::string> edit_content(JsonSpan content, const TextEdit& edit);

/// In any case, and also by the names that frameworks' logs use.
std::optional<Role> known_role(JsonSpan role);
/// Any other is the user.
Role role_named(JsonSpan role);
bool is_system_message(JsonSpan item);
/// The item with its content edited if it is a system message; nothing if that leaves it empty.
std::optional<std::string> edit_system_message(JsonSpan item, const TextEdit& edit);
/// The body with `edit` applied to the system prompt under `key` and to the system messages in the array
/// `conversation_key`. A body that has neither gets the former.
std::string edit_system(JsonSpan body, std::string_view key, std::string_view conversation_key,
                        const TextEdit& edit);

/// The messages of an item whose parts mix tool results with other content: `results`, then `rest` unless
/// it is empty.
std::vector<Message> results_then(std::vector<Message> results, Message rest);

/// A call's arguments for an API that takes only an object.
std::string arguments_object(const ToolCall& call);
/// The id of a written reply's `index`th call: its own, or else one made from the reply's.
std::string call_id(const Message& reply, std::size_t index, std::string_view reply_id);

/// The request with the "model" member of its body set.
ModelRequest with_model_member(const ModelRequest& request, std::string_view model);

}  // namespace elsewise::dialects
