// A snapshot is a Merkle tree: a folder's listing is an object that needs the content of each entry.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "snapshots/batch.h"
#include "snapshots/snapshot.h"
#include "support/error.h"

namespace elsewise {

struct Entry {
  FileKind kind = FileKind::file;
  /// The nine permission bits. Of a left-out path only its shape is kept: 0755 for a folder, else 0644.
  std::uint32_t mode = 0;
  std::int64_t mtime_ns = 0;
  std::uint64_t size = 0;
  Hash content;  // a listing, a file's bytes or a link's target
};

inline constexpr std::uint32_t plain_folder_mode = 0755;
inline constexpr std::uint32_t plain_file_mode = 0644;

using Listing = std::map<std::string, Entry>;

/// Takes a folder's entries in the order of their names.
class ListingWriter {
 public:
  explicit ListingWriter(Batch& batch) : batch_(batch) {}
  void add(std::string_view name, const Entry& entry);
  Hash finish();

 private:
  void end_piece();

  Batch& batch_;
  Object piece_;
  int piece_entries_ = 0;
  std::vector<Hash> pieces_;
};

/// Whether the name is that of a log or journal of a database in the listing.
bool is_side_file(const Listing& listing, std::string_view name);

/// Throws unless every name is a plain one, so that no path made from them can leave the folder.
Listing get_listing(Store& store, const Hash& hash);
std::optional<Entry> find_entry(Store& store, const Hash& snapshot, const fs::path& path);

/// `folder` is empty at the top. Throws past the limit on nesting.
std::string join_path(const std::string& folder, std::string_view name);

/// How much a tree holds.
struct Extent {
  std::uint64_t entries = 0;
  std::uint64_t bytes = 0;

  /// Refuses a sum that is past the limits.
  void add(const Extent& more);
};

Error malformed_snapshot();

}  // namespace elsewise
