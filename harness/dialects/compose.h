// Puts JSON together from pieces that are JSON already, so that borrowed pieces keep their bytes.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/json_span.h"

namespace elsewise::dialects {

using Members = std::initializer_list<std::pair<std::string_view, std::string_view>>;

/// A member whose value is empty is left out.
std::string object_of(Members members);
/// The object with these members set, or taken out where the value is empty.
std::string with_members(std::string_view object, Members members);

std::string array_of(const std::vector<std::string>& items);
std::vector<std::string> raw_items(JsonSpan array);

/// Gives an item's new JSON, or nothing to drop it.
using ItemEdit = std::function<std::optional<std::string>(JsonSpan)>;
std::vector<std::string> edit_items(JsonSpan array, const ItemEdit& edit);
/// The object with each item of its array `key` edited, or nothing if no item changed.
std::optional<std::string> with_edited_items(JsonSpan object, std::string_view key, const ItemEdit& edit);
/// The same for the array `parts_key` of each item. An item that loses all its parts is dropped.
std::optional<std::string> with_edited_parts(JsonSpan object, std::string_view key,
                                             std::string_view parts_key, const ItemEdit& edit);

}  // namespace elsewise::dialects
