#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <chrono>

#include "snapshots/content.h"
#include "snapshots/database_file.h"
#include "snapshots/database_image.h"
#include "snapshots/restore_plan.h"
#include "support/error.h"

namespace elsewise {
namespace {

// Each of these returns false, with `errno` set, if a system call fails.

std::array<timespec, 2> times_of(const Entry& entry) {
  const std::chrono::nanoseconds time(entry.mtime_ns);
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  return {timespec{.tv_nsec = UTIME_OMIT}, timespec{seconds.count(), (time - seconds).count()}};
}

bool set_mode_and_time(const Cursor::Place& place, const Entry& entry) {
  const char* name = place.name.c_str();
  return (entry.kind == FileKind::link ||
          ::fchmodat(place.folder, name, entry.mode, AT_SYMLINK_NOFOLLOW) == 0) &&
         ::utimensat(place.folder, name, times_of(entry).data(), AT_SYMLINK_NOFOLLOW) == 0;
}

std::string revealed_database(const Restore& restore, const Entry& entry) {
  std::string image = get_content(restore.store, entry);
  reveal_in_database(restore.mirror.secrets(), image);
  return image;
}

bool create_file(const Restore& restore, const Cursor::Place& place, const Entry& entry) {
  const Descriptor file(
      ::openat(place.folder, place.name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file) return false;
  if (entry.kind == FileKind::database) {
    for (const std::string_view ending : side_file_endings)
      remove_entry(place.folder, place.name + std::string(ending));
    if (!write_all(file.get(), revealed_database(restore, entry))) return false;
  }
  if (entry.kind == FileKind::file &&
      !write_content(restore.store, entry, restore.mirror.secrets(), file.get()))
    return false;
  return ::fchmod(file.get(), entry.mode) == 0 && ::futimens(file.get(), times_of(entry).data()) == 0;
}

bool create(const Restore& restore, const Cursor::Place& place, const Action& action) {
  const Entry& entry = action.entry;
  const char* name = place.name.c_str();
  if (entry.kind == FileKind::link) {
    if (entry.size > PATH_MAX) throw malformed_snapshot();
    std::string target = get_content(restore.store, entry);
    restore.mirror.secrets().reveal(target);
    return ::symlinkat(target.c_str(), place.folder, name) == 0 && set_mode_and_time(place, entry);
  }
  if (entry.kind == FileKind::left_out && restore.link_left_out_to)
    return ::symlinkat((*restore.link_left_out_to / action.path).c_str(), place.folder, name) == 0;
  if (entry.kind == FileKind::folder || (entry.kind == FileKind::left_out && entry.mode == plain_folder_mode))
    return ::mkdirat(place.folder, name, plain_folder_mode) == 0;
  return create_file(restore, place, entry);
}

bool act(const Restore& restore, const Cursor::Place& place, const Action& action) {
  switch (action.type) {
    case Action::Type::create:
      return create(restore, place, action);
    case Action::Type::set_mode_and_time:
      return set_mode_and_time(place, action.entry);
    case Action::Type::copy_over:
      DatabaseImage(revealed_database(restore, action.entry), action.path)
          .copy_over(restore.mirror.root() / action.path);
      break;
    case Action::Type::erase:
      remove_entry(place.folder, place.name);
  }
  return true;
}

}  // namespace

void carry_out(const Restore& restore, const std::vector<Action>& actions) {
  Cursor cursor(restore.mirror.root());
  for (const Action& action : actions) {
    if (!act(restore, cursor.at(action.path, /*unlock=*/true), action))
      throw system_error("restore " + (restore.mirror.root() / action.path).string());
  }
}

}  // namespace elsewise
