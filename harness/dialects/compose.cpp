#include "harness/dialects/compose.h"

namespace elsewise::dialects {

std::string object_of(Members members) {
  std::string out = "{";
  for (const auto& [key, value] : members) {
    if (value.empty()) continue;
    out.append(out.size() > 1 ? "," : "").append(json_quote(key)).append(":").append(value);
  }
  return out + '}';
}

std::string with_members(std::string_view object, Members members) {
  std::string out(object);
  for (const auto& [key, value] : members) {
    const JsonSpan span = JsonSpan::parse(out);
    if (!value.empty()) {
      out = with_member(span, key, value);
    } else if (span[key]) {
      out = without_member(span, key);
    }
  }
  return out;
}

std::string array_of(const std::vector<std::string>& items) {
  std::string out = "[";
  for (const std::string& item : items) out.append(out.size() > 1 ? "," : "").append(item);
  return out + ']';
}

std::vector<std::string> raw_items(JsonSpan array) {
  return edit_items(array, [](JsonSpan item) { return std::string(item.raw()); });
}

std::vector<std::string> edit_items(JsonSpan array, const ItemEdit& edit) {
  std::vector<std::string> items;
  for (const JsonSpan item : array.items()) {
    if (auto edited = edit(item)) items.push_back(std::move(*edited));
  }
  return items;
}

std::optional<std::string> with_edited_items(JsonSpan object, std::string_view key, const ItemEdit& edit) {
  const JsonSpan array = object[key];
  const std::vector<std::string> items = edit_items(array, edit);
  if (items == raw_items(array)) return std::nullopt;
  return splice(object.raw(), array, array_of(items));
}

std::optional<std::string> with_edited_parts(JsonSpan object, std::string_view key,
                                             std::string_view parts_key, const ItemEdit& edit) {
  return with_edited_items(object, key, [&](JsonSpan item) -> std::optional<std::string> {
    auto edited = with_edited_items(item, parts_key, edit);
    if (!edited) return std::string(item.raw());
    return JsonSpan::parse(*edited)[parts_key].at(0) ? edited : std::nullopt;
  });
}

}  // namespace elsewise::dialects
