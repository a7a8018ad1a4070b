// Reaching files under a folder without ever following a link.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/files.h"

namespace elsewise {

/// What `stat` says of a file, as far as it tells one version from another.
struct Stamp {
  std::uint32_t mode = 0;  // type and permissions
  std::uint64_t inode = 0;
  std::uint64_t links = 0;
  std::uint64_t size = 0;
  std::int64_t mtime_ns = 0;
  std::int64_t ctime_ns = 0;

  bool operator==(const Stamp&) const = default;
  /// Whether the clock may not have ticked since the last change, so that another would leave no trace.
  [[nodiscard]] bool is_fresh() const;
};

/// An empty name means the descriptor itself. Nothing if there is no such entry.
std::optional<Stamp> stamp_of(int folder, const std::string& name = {});

/// These give a descriptor that is false, with `errno` set, on failure.
Descriptor open_folder(int folder, const std::string& name);
Descriptor open_to_read(int folder, const std::string& name);

/// Fewer than `count` bytes where the file ends first.
std::string read_at(int fd, std::uint64_t offset, std::uint64_t count);
std::optional<std::string> read_link(int folder, const std::string& name);
/// Nothing if the folder cannot be read.
std::optional<std::vector<std::string>> list_folder(int folder);
/// Removes an entry with all that is in it, whatever the permissions there.
void remove_entry(int folder, const std::string& name);

/// Opens the folders under a root name by name, and keeps the last for the next path in the same folder.
class Cursor {
 public:
  explicit Cursor(const fs::path& root);

  struct Place {
    int folder;  // negative if it is gone; valid until the next call
    std::string name;
  };
  /// With `unlock`, the folders on the way become writable by their owner.
  Place at(const std::string& path, bool unlock = false);
  [[nodiscard]] int root() const { return root_.get(); }

 private:
  Descriptor root_;
  std::string last_path_;
  Descriptor last_;
};

}  // namespace elsewise
