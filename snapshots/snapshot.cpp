#include "snapshots/snapshot.h"

#include <set>

#include "snapshots/content.h"
#include "snapshots/database_image.h"

namespace elsewise {
namespace {

void list_folder(Store& store, const Hash& folder, const std::string& path, Extent& extent,
                 std::vector<FileEntry>& entries) {
  for (const auto& [name, entry] : get_listing(store, folder)) {
    extent.add({.entries = 1});
    entries.push_back({join_path(path, name), entry.kind, entry.size});
    if (entry.kind == FileKind::folder)
      list_folder(store, entry.content, join_path(path, name), extent, entries);
  }
}

class Differ {
 public:
  explicit Differ(Store& store) : store_(store) {}

  /// Either entry may be absent.
  void compare_inside(const std::string& path, const Entry* before, const Entry* after) {
    const Listing old_listing = listing_of(before);
    const Listing new_listing = listing_of(after);
    std::set<std::string> names;
    for (const auto& [name, entry] : old_listing) names.insert(name);
    for (const auto& [name, entry] : new_listing) names.insert(name);
    for (const std::string& name : names)
      compare(join_path(path, name), find(old_listing, name), find(new_listing, name));
  }

  std::vector<FileChange> changes;

 private:
  void compare(const std::string& path, const Entry* before, const Entry* after) {
    if (is(before, FileKind::left_out) || is(after, FileKind::left_out)) return;
    if (before != nullptr) seen_before_.add({.entries = 1});
    if (after != nullptr) seen_after_.add({.entries = 1});
    if (before == nullptr) {
      changes.push_back({path, FileChange::Type::added, after->kind});
    } else if (after == nullptr) {
      changes.push_back({path, FileChange::Type::removed, before->kind});
    } else if (differ(*before, *after)) {
      changes.push_back({path, FileChange::Type::modified, after->kind});
    }
    const bool same_listing =
        is(before, FileKind::folder) && is(after, FileKind::folder) && before->content == after->content;
    if (!same_listing) compare_inside(path, before, after);
  }

  bool differ(const Entry& before, const Entry& after) {
    if (before.kind != after.kind || before.mode != after.mode) return true;
    if (before.kind == FileKind::folder || before.content == after.content) return false;
    if (before.kind != FileKind::database) return true;
    DatabaseImage later(get_content(store_, after), "a database");
    return !DatabaseImage(get_content(store_, before), "a database").holds_the_same_as(later);
  }

  Listing listing_of(const Entry* entry) {
    return is(entry, FileKind::folder) ? get_listing(store_, entry->content) : Listing();
  }
  static bool is(const Entry* entry, FileKind kind) { return entry != nullptr && entry->kind == kind; }
  static const Entry* find(const Listing& listing, const std::string& name) {
    const auto found = listing.find(name);
    return found == listing.end() ? nullptr : &found->second;
  }

  Store& store_;
  Extent seen_before_;
  Extent seen_after_;
};

}  // namespace

std::vector<FileEntry> list_snapshot(Store& store, const Hash& snapshot) {
  std::vector<FileEntry> entries;
  Extent extent;
  list_folder(store, snapshot, "", extent, entries);
  return entries;
}

std::optional<std::string> read_snapshot_file(Store& store, const Hash& snapshot, const fs::path& path) {
  const std::optional<Entry> entry = find_entry(store, snapshot, path);
  if (!entry || entry->kind == FileKind::folder || entry->kind == FileKind::left_out) return std::nullopt;
  return get_content(store, *entry);
}

std::vector<FileChange> diff_snapshots(Store& store, const Hash& before, const Hash& after) {
  if (before == after) return {};
  const Entry old_top{.kind = FileKind::folder, .content = before};
  const Entry new_top{.kind = FileKind::folder, .content = after};
  Differ differ(store);
  differ.compare_inside("", &old_top, &new_top);
  return std::move(differ.changes);
}

}  // namespace elsewise
