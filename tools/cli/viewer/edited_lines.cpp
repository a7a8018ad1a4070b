#include "tools/cli/viewer/edited_lines.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "snapshots/tree.h"
#include "support/text.h"

namespace elsewise::viewer {
namespace {

constexpr std::size_t max_file_bytes = 1 << 20;
constexpr std::size_t max_shown_bytes = 128 << 10;  // of all the files together
constexpr std::ptrdiff_t context_lines = 3;

using Lines = std::vector<std::string>;

/// No lines for a file that is absent, and nothing for one that is large or not text.
std::optional<Lines> lines_of(Store& store, const Hash& snapshot, const fs::path& path) {
  const auto entry = find_entry(store, snapshot, path);
  if (entry && entry->size > max_file_bytes) return std::nullopt;
  std::string text = read_snapshot_file(store, snapshot, path).value_or("");
  if (text.find('\0') != std::string::npos) return std::nullopt;
  if (text.empty()) return Lines();
  if (text.ends_with('\n')) text.pop_back();
  return split(text, '\n');
}

Json edit_of(const Lines& before, const Lines& after) {
  const auto [first, other_first] = std::ranges::mismatch(before, after);
  const auto last = std::mismatch(before.rbegin(), std::reverse_iterator(first), after.rbegin(),
                                  std::reverse_iterator(other_first))
                        .first;
  const auto head = std::max<std::ptrdiff_t>(0, first - before.begin() - context_lines);
  const auto tail = std::max<std::ptrdiff_t>(0, last - before.rbegin() - context_lines);
  const auto middle = [&](const Lines& lines) { return Lines(lines.begin() + head, lines.end() - tail); };
  return {{"line", head + 1}, {"before", middle(before)}, {"after", middle(after)}};
}

}  // namespace

void add_edited_lines(Store& store, const Snapshot& before, const Snapshot& after, Json& changes) {
  std::size_t room = max_shown_bytes;
  for (Json& file : changes["files"]) {
    if (file["kind"] != "file") continue;
    const std::size_t folder = file["folder"];
    const fs::path path = file["path"].get<std::string>();
    const auto old_lines = lines_of(store, before.folders[folder], path);
    const auto new_lines = lines_of(store, after.folders[folder], path);
    if (!old_lines || !new_lines || old_lines == new_lines) continue;
    Json edit = edit_of(*old_lines, *new_lines);
    const std::size_t bytes = dump(edit).size();
    if (bytes > room) continue;
    room -= bytes;
    file["edit"] = std::move(edit);
  }
}

}  // namespace elsewise::viewer
