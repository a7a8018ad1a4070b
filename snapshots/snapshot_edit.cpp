#include <algorithm>
#include <span>

#include "snapshots/content.h"
#include "snapshots/database_file.h"
#include "snapshots/left_out.h"

namespace elsewise {
namespace {

/// Later than all in the folder, so that caches and build tools notice an edit, yet no clock is read.
std::int64_t time_after(const Listing& listing) {
  constexpr std::int64_t second_ns = 1'000'000'000;
  std::int64_t newest = 0;
  for (const auto& [name, entry] : listing) newest = std::max(newest, entry.mtime_ns);
  return std::min(newest, INT64_MAX - second_ns) + second_ns;
}

/// Writes or removes one file.
class Edit {
 public:
  Edit(Store& store, const fs::path& path, const std::optional<std::string>& content)
      : store_(store), batch_(store), path_(path), content_(content) {}

  Hash apply_to(const Hash& snapshot) {
    const Hash edited = rewrite(get_listing(store_, snapshot), names());
    batch_.commit();
    return edited;
  }

 private:
  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> names;
    for (const fs::path& name : path_.lexically_normal()) {
      if (name == "/" || name == ".." || name.native().find('\0') != std::string::npos)
        throw cannot("it is not a relative path inside the workspace");
      if (!name.empty() && name != ".") names.push_back(name);
    }
    if (names.empty()) throw cannot("it is the workspace itself");
    return names;
  }

  Hash rewrite(Listing listing, std::span<const std::string> names) {
    const std::string& name = names.front();
    const std::optional<Entry> old = listing.contains(name) ? std::optional(listing.at(name)) : std::nullopt;
    if ((old && old->kind == FileKind::left_out) || treatment_by_name(name) != Treatment::captured)
      throw cannot(name + " is left out of snapshots");

    const std::int64_t time = time_after(listing);
    if (names.size() == 1 && !content_) {
      listing.erase(name);
    } else if (names.size() == 1) {
      listing[name] = written(old, time);
    } else if (old || content_) {
      if (old && old->kind != FileKind::folder) throw cannot(name + " is not a folder");
      Entry& folder = listing[name] = old.value_or(Entry{FileKind::folder, plain_folder_mode, time});
      folder.content = rewrite(old ? get_listing(store_, old->content) : Listing(), names.subspan(1));
    }

    ListingWriter writer(batch_);
    for (const auto& [each, entry] : listing) {
      if (is_side_file(listing, each)) throw cannot(each + " would be part of a database");
      writer.add(each, entry);
    }
    return writer.finish();
  }

  Entry written(const std::optional<Entry>& old, std::int64_t time) {
    if (old && old->kind == FileKind::folder) throw cannot("it is a folder");
    Entry entry{.kind = starts_like_database(*content_) ? FileKind::database : FileKind::file,
                .mode = old && old->kind != FileKind::link ? old->mode : plain_file_mode,
                .mtime_ns = time};
    put_content(batch_, *content_, entry);
    return entry;
  }

  [[nodiscard]] Error cannot(const std::string& reason) const {
    return bad_input("cannot edit " + path_.string() + ": " + reason);
  }

  Store& store_;
  Batch batch_;
  const fs::path& path_;
  const std::optional<std::string>& content_;
};

}  // namespace

Hash edit_snapshot(Store& store, const Hash& snapshot,
                   const std::map<fs::path, std::optional<std::string>>& files) {
  Hash edited = snapshot;
  for (const auto& [path, content] : files) edited = Edit(store, path, content).apply_to(edited);
  return edited;
}

}  // namespace elsewise
