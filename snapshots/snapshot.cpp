#include "snapshots/snapshot.h"

#include <algorithm>
#include <set>
#include <span>

#include "snapshots/content.h"
#include "snapshots/database_file.h"
#include "snapshots/database_image.h"
#include "support/error.h"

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

/// Writes or removes one file.
struct Edit {
  Store& store;
  const fs::path& path;
  const std::optional<std::string>& content;

  [[nodiscard]] Hash applied_to(Listing listing, std::span<const std::string> names) const {
    const std::string& name = names.front();
    const auto found = listing.find(name);
    const std::optional<Entry> old = found == listing.end() ? std::nullopt : std::optional(found->second);
    if (old && old->kind == FileKind::left_out) throw cannot(name + " is left out of snapshots");

    Batch batch(store);
    if (names.size() == 1 && !content) {
      listing.erase(name);
    } else if (names.size() == 1) {
      listing[name] = written(batch, old, newest_time(listing));
    } else if (old || content) {
      if (old && old->kind != FileKind::folder) throw cannot(name + " is not a folder");
      Entry& folder = listing[name] =
          old.value_or(Entry{FileKind::folder, plain_folder_mode, newest_time(listing)});
      folder.content = applied_to(old ? get_listing(store, old->content) : Listing(), names.subspan(1));
    }
    ListingWriter writer(batch);
    for (const auto& [each, entry] : listing) {
      const auto database = listing.find(std::string(database_beside(each)));
      if (database != listing.end() && database->second.kind == FileKind::database)
        throw cannot(each + " is part of a database");
      writer.add(each, entry);
    }
    const Hash hash = writer.finish();
    batch.commit();
    return hash;
  }

  /// The file is newer than all beside it, so that caches and build tools notice, yet no clock is read.
  Entry written(Batch& batch, const std::optional<Entry>& old, std::int64_t newest_ns) const {
    if (old && old->kind == FileKind::folder) throw cannot("it is a folder");
    constexpr std::int64_t second_ns = 1'000'000'000;
    Entry entry{.kind = starts_like_database(*content) ? FileKind::database : FileKind::file,
                .mode = old && old->kind != FileKind::link ? old->mode : plain_file_mode,
                .mtime_ns = std::min(newest_ns, INT64_MAX - second_ns) + second_ns};
    put_content(batch, *content, entry);
    return entry;
  }

  static std::int64_t newest_time(const Listing& listing) {
    std::int64_t newest = 0;
    for (const auto& [name, entry] : listing) newest = std::max(newest, entry.mtime_ns);
    return newest;
  }
  [[nodiscard]] Error cannot(const std::string& reason) const {
    return bad_input("cannot edit " + path.string() + ": " + reason);
  }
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

Hash edit_snapshot(Store& store, const Hash& snapshot,
                   const std::map<fs::path, std::optional<std::string>>& files) {
  Hash edited = snapshot;
  for (const auto& [path, content] : files) {
    const Edit edit{store, path, content};
    const std::vector<std::string> names = names_in(path);
    if (names.empty()) throw edit.cannot("it is the workspace itself");
    edited = edit.applied_to(get_listing(store, edited), names);
  }
  return edited;
}

}  // namespace elsewise
