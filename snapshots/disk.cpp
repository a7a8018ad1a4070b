#include "snapshots/disk.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <climits>
#include <memory>

#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr std::int64_t second_ns = 1'000'000'000;

std::int64_t nanoseconds(const timespec& time) {
  constexpr std::int64_t most_seconds = (INT64_MAX / second_ns) - 1;
  return (std::clamp<std::int64_t>(time.tv_sec, -most_seconds, most_seconds) * second_ns) + time.tv_nsec;
}

void unlock_folder(int folder, const std::string& name) {
  const std::optional<Stamp> stamp = stamp_of(folder, name);
  if (stamp && S_ISDIR(stamp->mode) && (stamp->mode & S_IRWXU) != S_IRWXU)
    ::fchmodat(folder, name.c_str(), (stamp->mode & 0777) | S_IRWXU, AT_SYMLINK_NOFOLLOW);
}

}  // namespace

bool Stamp::is_fresh() const {
  const std::int64_t tick_ns = ctime_ns % second_ns == 0 ? 2 * second_ns : second_ns / 50;
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  return ctime_ns + tick_ns > now.count();
}

std::optional<Stamp> stamp_of(int folder, const std::string& name) {
  struct stat status{};
  if (::fstatat(folder, name.c_str(), &status, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH) != 0) {
    if (errno == ENOENT || errno == EACCES) return std::nullopt;
    throw system_error("look at " + name);
  }
  return Stamp{.mode = status.st_mode,
               .inode = status.st_ino,
               .links = status.st_nlink,
               .size = static_cast<std::uint64_t>(status.st_size),
               .mtime_ns = nanoseconds(status.st_mtim),
               .ctime_ns = nanoseconds(status.st_ctim)};
}

Descriptor open_folder(int folder, const std::string& name) {
  return Descriptor(::openat(folder, name.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

Descriptor open_to_read(int folder, const std::string& name) {
  // A pipe that has just taken the file's place must not make this wait.
  return Descriptor(::openat(folder, name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
}

std::string read_at(int fd, std::uint64_t offset, std::uint64_t count) {
  std::string bytes(count, '\0');
  std::size_t filled = 0;
  while (filled < count) {
    const ssize_t got =
        ::pread(fd, bytes.data() + filled, count - filled, static_cast<off_t>(offset + filled));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) throw system_error("read a file in the workspace");
    if (got > 0) filled += got;
  }
  bytes.resize(filled);
  return bytes;
}

std::optional<std::string> read_link(int folder, const std::string& name) {
  std::string target(PATH_MAX, '\0');
  const ssize_t length = ::readlinkat(folder, name.c_str(), target.data(), target.size());
  if (length < 0) return std::nullopt;
  target.resize(length);
  return target;
}

std::optional<std::vector<std::string>> list_folder(int folder) {
  const int fd = ::openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0 && (errno == EACCES || errno == ENOENT)) return std::nullopt;
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(fd < 0 ? nullptr : ::fdopendir(fd), ::closedir);
  if (!stream) throw system_error("list a folder in the workspace");
  std::vector<std::string> names;
  while (const dirent* entry = ::readdir(stream.get())) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  return names;
}

void remove_entry(int folder, const std::string& name) {
  if (::unlinkat(folder, name.c_str(), 0) == 0 || errno == ENOENT) return;
  if (errno != EISDIR) throw system_error("remove " + name);
  unlock_folder(folder, name);
  const Descriptor inside = open_folder(folder, name);
  for (const std::string& child : list_folder(inside.get()).value_or(std::vector<std::string>()))
    remove_entry(inside.get(), child);
  if (::unlinkat(folder, name.c_str(), AT_REMOVEDIR) != 0) throw system_error("remove " + name);
}

Cursor::Cursor(const fs::path& root) : root_(open_folder(AT_FDCWD, root)) {
  if (!root_) throw system_error("open the workspace " + root.string());
}

Cursor::Place Cursor::at(const std::string& path, bool unlock) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string::npos) return {root(), path};
  if (const std::string parent = path.substr(0, slash); parent != last_path_) {
    last_path_ = parent;
    int folder = root();
    for (const std::string& name : split(parent, '/')) {
      if (unlock) unlock_folder(folder, name);
      last_ = open_folder(folder, name);
      folder = last_.get();
      if (!last_) break;
    }
  }
  return {last_.get(), path.substr(slash + 1)};
}

}  // namespace elsewise
