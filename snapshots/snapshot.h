// Reading and editing stored snapshots, without a folder.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "snapshots/store.h"

namespace elsewise {

enum class FileKind { file, database, folder, link, left_out };

struct FileEntry {
  fs::path path;  // relative
  FileKind kind = FileKind::file;
  std::uint64_t size = 0;
};

struct FileChange {
  enum class Type { added, removed, modified };
  fs::path path;
  Type type = Type::modified;
  FileKind kind = FileKind::file;
};

/// Every entry, in path order.
std::vector<FileEntry> list_snapshot(Store& store, const Hash& snapshot);

/// A file's or database's bytes, or a link's target; nothing for any other path.
std::optional<std::string> read_snapshot_file(Store& store, const Hash& snapshot, const fs::path& path);

/// What differs in content, mode or kind, in path order. Times and left-out paths do not count, and
/// databases are compared by what they hold.
std::vector<FileChange> diff_snapshots(Store& store, const Hash& before, const Hash& after);

/// The snapshot with these files written or, where the content is absent, removed.
Hash edit_snapshot(Store& store, const Hash& snapshot,
                   const std::map<fs::path, std::optional<std::string>>& files);

}  // namespace elsewise
