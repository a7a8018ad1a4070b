#include "support/stream_masking.h"

#include <algorithm>
#include <functional>
#include <map>
#include <vector>

#include "support/json_span.h"

namespace elsewise {
namespace {

constexpr int max_depth = 10;

/// The body with the framing of server-sent events blanked, and so with each event's JSON at its offset.
std::string unframed(std::string body) {
  for (std::size_t start = 0, end = 0; start < body.size(); start = end + 1) {
    end = std::min(body.find_first_of("\r\n", start), body.size());
    const std::string_view line(&body[start], end - start);
    const bool is_framing = line.starts_with("event:") || line.starts_with("id:") || line.starts_with(':');
    std::fill_n(&body[start], is_framing ? line.size() : line.starts_with("data:") ? 5 : 0, ' ');
  }
  return body;
}

/// The outermost objects in a text, wherever they stand. One that is cut short is absent.
std::vector<JsonSpan> objects_in(std::string_view text) {
  std::vector<JsonSpan> objects;
  for (std::size_t start = 0; (start = text.find('{', start)) != std::string_view::npos;) {
    std::size_t end = start;
    int depth = 0;
    do {
      depth += static_cast<int>(text[end] == '{') - static_cast<int>(text[end] == '}');
      end = text[end] == '"' ? std::min(json_string_end(text, end), text.size()) : end + 1;
    } while (depth > 0 && end < text.size());
    objects.push_back(JsonSpan::parse(text.substr(start, end - start)));
    start = end;
  }
  return objects;
}

/// Strings continue each other if the same keys lead to them, past the same indexes: parallel tool calls
/// and alternative replies are interleaved.
using Strands = std::map<std::string, std::vector<std::string_view>>;

void add_strings(JsonSpan value, std::string path, int depth, Strands& strands) {
  if (value.is_string()) return strands[path].push_back(value.raw().substr(1, value.raw().size() - 2));
  if (depth == max_depth) return;
  for (const JsonSpan item : value.items()) add_strings(item, path, depth + 1, strands);
  const auto members = value.members();
  for (const auto& [key, member] : members) {
    if (key.raw().ends_with("index\"") && member.integer().value_or(0) != 0)
      path.append(key.raw()).append(member.raw());
  }
  for (const auto& [key, member] : members)
    add_strings(member, std::string(path).append(key.raw()), depth + 1, strands);
}

void rewrite_strands(std::string& body, const std::function<void(std::string&)>& change) {
  if (JsonSpan::parse(body).is_object()) return;
  const std::string text = unframed(body);
  const auto offset_of = [&](std::string_view piece) { return piece.data() - text.data(); };
  Strands strands;
  for (const JsonSpan event : objects_in(text)) add_strings(event, "", 0, strands);
  for (const auto& [path, pieces] : strands) {
    if (pieces.size() == 1) continue;
    std::string joined;
    for (const std::string_view piece : pieces) joined.append(body, offset_of(piece), piece.size());
    change(joined);
    for (std::size_t taken = 0; const std::string_view piece : pieces) {
      body.replace(offset_of(piece), piece.size(), joined, taken, piece.size());
      taken += piece.size();
    }
  }
}

}  // namespace

bool hide_in_stream(const Secrets& secrets, std::string& body) {
  bool found = secrets.hide(body);
  rewrite_strands(body, [&](std::string& bytes) { found |= secrets.hide(bytes); });
  return found;
}

// In the opposite order, since masking can change which events of a damaged stream are readable.
void reveal_in_stream(const Secrets& secrets, std::string& body) {
  rewrite_strands(body, [&](std::string& bytes) { secrets.reveal(bytes); });
  secrets.reveal(body);
}

}  // namespace elsewise
