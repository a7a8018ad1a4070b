// Finding what changed without looking at everything.
//
// inotify reports writes, but not those made through a memory map. A map needs the file open for writing,
// though, so the watcher also reports every open, and can ask the kernel whether a file has a writer now.
// Such a file is read again at each capture, and once more when its last writer has gone.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "support/files.h"

namespace elsewise {

/// What happened to a path, and under it.
struct Hints {
  bool opened = false;
  bool writer_left = false;
  bool written = false;
  bool replaced = false;  // made, removed or renamed
  std::map<std::string, Hints> below;
};

enum class Writers { none, some, unknown };

class Watcher {
 public:
  explicit Watcher(fs::path root);

  /// Starts to report on a folder's entries. False if that cannot be had.
  bool watch(const std::string& folder);
  /// All since the last call, or nothing if some of it was lost.
  std::optional<Hints> take();

  /// Whether a file that the caller has just opened may be changing unreported. That open is not reported.
  Writers writers_of(const std::string& path, int fd, std::uint64_t inode);
  /// False where a write through a map may leave a file's times as they were.
  [[nodiscard]] bool times_show_mapped_writes() const;

 private:
  void drain();
  bool is_mapped(std::uint64_t inode);

  fs::path root_;
  long file_system_ = 0;
  Descriptor inotify_;
  std::unordered_map<int, std::string> folders_;
  std::unordered_map<std::string, std::uint32_t> events_;
  bool lost_ = false;
  std::optional<std::set<std::uint64_t>> mapped_inodes_;  // found at most once after each take
};

}  // namespace elsewise
