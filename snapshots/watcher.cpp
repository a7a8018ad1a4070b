#include "snapshots/watcher.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <sstream>
#include <utility>

#include "support/text.h"

namespace elsewise {
namespace {

constexpr std::uint32_t replacing = IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO;
constexpr std::uint32_t reported =
    replacing | IN_OPEN | IN_CLOSE_WRITE | IN_MODIFY | IN_ATTRIB | IN_MOVE_SELF;

/// Elsewhere, as on a network or a shared folder of a virtual machine, this kernel does not see every change.
bool is_local(long file_system) {
  constexpr long zfs = 0x2fc12fc1;
  constexpr std::array<long, 7> local = {EXT4_SUPER_MAGIC,
                                         XFS_SUPER_MAGIC,
                                         BTRFS_SUPER_MAGIC,
                                         F2FS_SUPER_MAGIC,
                                         TMPFS_MAGIC,
                                         OVERLAYFS_SUPER_MAGIC,
                                         zfs};
  return std::ranges::find(local, file_system) != local.end();
}

/// A read lease is granted only while nobody has the file open for writing.
Writers writers_by_lease(int fd) {
  // A writer arriving before the release sends a signal, and the default one would end the process.
  ::fcntl(fd, F_SETSIG, SIGURG);
  if (::fcntl(fd, F_SETLEASE, F_RDLCK) != 0) return errno == EAGAIN ? Writers::some : Writers::unknown;
  ::fcntl(fd, F_SETLEASE, F_UNLCK);
  return Writers::none;
}

std::set<std::uint64_t> inodes_in_shared_maps() {
  std::set<std::uint64_t> inodes;
  std::error_code no_proc;
  for (const fs::directory_entry& process : fs::directory_iterator("/proc", no_proc)) {
    std::ifstream maps(process.path() / "maps");
    for (std::string line; std::getline(maps, line);) {
      if (line.compare(line.find(' ') + 1, 4, "rw-s") != 0) continue;
      std::string skipped;
      std::uint64_t inode = 0;
      std::istringstream(line) >> skipped >> skipped >> skipped >> skipped >> inode;
      inodes.insert(inode);
    }
  }
  return inodes;
}

}  // namespace

Watcher::Watcher(fs::path root) : root_(std::move(root)) {
  struct statfs status{};
  if (::statfs(root_.c_str(), &status) == 0) file_system_ = status.f_type;
  if (is_local(file_system_)) inotify_ = Descriptor(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
}

bool Watcher::watch(const std::string& folder) {
  const int id = ::inotify_add_watch(inotify_.get(), (root_ / folder).c_str(),
                                     reported | IN_ONLYDIR | IN_DONT_FOLLOW | IN_EXCL_UNLINK);
  if (id >= 0) folders_[id] = folder.empty() ? folder : folder + '/';
  return id >= 0;
}

void Watcher::drain() {
  alignas(inotify_event) std::array<char, 16384> buffer;
  for (ssize_t size = 0; (size = ::read(inotify_.get(), buffer.data(), buffer.size())) > 0;) {
    for (const char* at = buffer.data(); at < buffer.data() + size;) {
      const auto& event = *reinterpret_cast<const inotify_event*>(at);
      at += sizeof event + event.len;
      lost_ |= (event.mask & (IN_Q_OVERFLOW | IN_UNMOUNT)) != 0;
      const auto folder = folders_.find(event.wd);
      if (folder == folders_.end() || event.mask == (IN_OPEN | IN_ISDIR)) continue;
      if (event.len > 0) events_[folder->second + event.name] |= event.mask;
      // Any other folder's fate is reported by the one above it.
      lost_ |= folder->second.empty() && (event.mask & (IN_IGNORED | IN_MOVE_SELF)) != 0;
      if ((event.mask & IN_IGNORED) != 0) folders_.erase(folder);
    }
  }
}

std::optional<Hints> Watcher::take() {
  drain();
  mapped_inodes_.reset();
  Hints all;
  for (const auto& [path, mask] : std::exchange(events_, {})) {
    Hints* hints = &all;
    for (const std::string& name : split(path, '/')) hints = &hints->below[name];
    hints->opened = (mask & IN_OPEN) != 0;
    hints->writer_left = (mask & IN_CLOSE_WRITE) != 0;
    hints->written = (mask & IN_MODIFY) != 0;
    hints->replaced = (mask & replacing) != 0;
  }
  if (std::exchange(lost_, false)) return std::nullopt;
  return all;
}

Writers Watcher::writers_of(const std::string& path, int fd, std::uint64_t inode) {
  // Opens cannot be told apart, so all are dropped first: whoever made one is either found below or has
  // left, which is reported.
  drain();
  if (const auto found = events_.find(path); found != events_.end()) {
    if ((found->second & IN_CLOSE_WRITE) != 0) return Writers::some;
    found->second &= ~IN_OPEN;
    if (found->second == 0) events_.erase(found);
  }
  const Writers writers = is_local(file_system_) ? writers_by_lease(fd) : Writers::unknown;
  // On an overlay, a map that has outlived its descriptor holds only the file underneath.
  const bool may_hide_a_map = writers == Writers::unknown || file_system_ == OVERLAYFS_SUPER_MAGIC;
  return may_hide_a_map && is_mapped(inode) ? Writers::some : writers;
}

bool Watcher::is_mapped(std::uint64_t inode) {
  if (!mapped_inodes_) mapped_inodes_ = inodes_in_shared_maps();
  return mapped_inodes_->contains(inode);
}

bool Watcher::times_show_mapped_writes() const { return file_system_ != TMPFS_MAGIC; }

}  // namespace elsewise
