#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "snapshots/database_file.h"
#include "snapshots/mirror.h"
#include "support/error.h"

namespace elsewise {
namespace {

/// A file can also be written through a new hard link outside the folder, and nothing reports
/// that. So every stamp is checked as often as one part in this many of the time allows.
constexpr int audit_rarity = 100;

bool is_same_thing(const Stamp& one, const Stamp& other) {
  return one.inode == other.inode && (one.mode & S_IFMT) == (other.mode & S_IFMT);
}

bool is_readable(int folder, const std::string& name, const Stamp& stamp) {
  return !S_ISDIR(stamp.mode) || ::faccessat(folder, name.c_str(), R_OK | X_OK, AT_EACCESS) == 0;
}

Entry left_out_entry(int folder, const std::string& name) {
  struct stat target{};
  const bool is_folder = ::fstatat(folder, name.c_str(), &target, 0) == 0 && S_ISDIR(target.st_mode);
  return {.kind = FileKind::left_out, .mode = is_folder ? plain_folder_mode : plain_file_mode};
}

}  // namespace

/// One pass over the folder. Each `look` says whether anything may have changed.
class Mirror::Survey {
 public:
  Survey(Mirror& mirror, Depth depth, bool limited)
      : mirror_(mirror), depth_(depth), limited_(limited), cursor_(mirror.root_) {}

  void run(const Hints& hints) {
    Node& top = mirror_.top_;
    top.stale |= look_inside(cursor_.root(), "", top, hints);
    top.stamp = stamp_of(cursor_.root()).value();
    top.sum_up();
    if (limited_) Extent().add(top.extent);
    // Nothing says which file it is that has just been given a second name.
    if (met_new_link_ && depth_ == Depth::hinted) Survey(mirror_, Depth::every_stamp, limited_).run({});
  }

 private:
  bool look_inside(int fd, const std::string& path, Node& folder, const Hints& hints) {
    const bool is_new = folder.stamp.mode == 0 || depth_ == Depth::every_byte;
    // The watch comes before the listing, so that no change falls between them.
    if (is_new) folder.watched = mirror_.watcher_.watch(path);
    const bool whole = is_new || !folder.watched || depth_ != Depth::hinted;

    bool changed = false;
    for (const std::string& name : names_to_look_at(fd, folder, hints, whole)) {
      static const Hints none;
      const auto hinted = hints.below.find(name);
      if (!look(fd, join_path(path, name), folder, name, hinted == hints.below.end() ? none : hinted->second))
        continue;
      changed = true;
      const auto database = folder.children.find(std::string(database_beside(name)));
      if (database != folder.children.end() && !name.ends_with("-shm") && folder.is_side_file(name))
        database->second.stale = true;
    }
    return changed;
  }

  static std::vector<std::string> names_to_look_at(int fd, const Node& folder, const Hints& hints,
                                                   bool whole) {
    std::vector<std::string> names;
    if (whole) names = list_folder(fd).value_or(names);
    for (const auto& [name, below] : hints.below) names.push_back(name);
    if (whole || folder.restless) {
      for (const auto& [name, child] : folder.children) {
        if (whole || child.restless) names.push_back(name);
      }
    }
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    return names;
  }

  bool look(int fd, const std::string& path, Node& folder, const std::string& name, const Hints& hints) {
    const std::optional<Stamp> stamp = stamp_of(fd, name);
    if (!stamp) return folder.children.erase(name) > 0;
    Node& node = folder.children[name];
    if (hints.replaced || !is_same_thing(node.stamp, *stamp)) node = {};

    Treatment treatment = mirror_.left_out_.treatment_of(path, fd, name, *stamp);
    if (node.stands_in || (treatment == Treatment::captured && !is_readable(fd, name, *stamp)))
      treatment = Treatment::left_out;
    if (treatment != node.treatment) node = {.treatment = treatment};

    bool changed = node.stamp.mode == 0;
    if (treatment == Treatment::left_out) {
      node.entry = left_out_entry(fd, name);
      if (!mirror_.surveyed_) mirror_.irreplaceable_.insert(path);
    } else if (treatment == Treatment::captured) {
      changed |= S_ISDIR(stamp->mode) ? look_at_folder(fd, path, name, node, *stamp, hints)
                                      : look_at_file(path, folder, node, *stamp, hints);
    }
    node.stamp = *stamp;
    node.stale |= changed;
    node.sum_up();
    if (limited_) seen_.add({.entries = 1, .bytes = S_ISREG(stamp->mode) ? node.extent.bytes : 0});
    return changed;
  }

  bool look_at_folder(int fd, const std::string& path, const std::string& name, Node& node,
                      const Stamp& stamp, const Hints& hints) {
    const Descriptor inside = open_folder(fd, name);
    if (!inside && errno != ENOENT && errno != ENOTDIR) throw system_error("open " + path);
    if (!inside) node = {};
    node.entry.kind = FileKind::folder;
    return !inside || look_inside(inside.get(), path, node, hints) || stamp != node.stamp;
  }

  bool look_at_file(const std::string& path, const Node& folder, Node& node, const Stamp& stamp,
                    const Hints& hints) {
    const bool stamp_may_lie = !node.watched && (node.fresh || !mirror_.watcher_.times_show_mapped_writes());
    met_new_link_ |= stamp.links > 1 && stamp.links != node.stamp.links;
    node.watched = folder.watched && stamp.links == 1;
    node.fresh = stamp.is_fresh();
    if (stamp != node.stamp || stamp_may_lie || hints.written || depth_ == Depth::every_byte) return true;
    if (node.entry.kind != FileKind::file || node.stale) return false;
    return hints.writer_left || node.writers == Writers::some ||
           (hints.opened && mirror_.has_writer(cursor_, path, node));
  }

  Mirror& mirror_;
  Depth depth_;
  bool limited_;
  Cursor cursor_;
  Extent seen_;
  bool met_new_link_ = false;
};

void Mirror::survey(bool limited) {
  const std::optional<Hints> hints = watcher_.take();
  const auto start = std::chrono::steady_clock::now();
  Depth depth = start >= next_audit_ ? Depth::every_stamp : Depth::hinted;
  if (!std::exchange(trusted_, false) || !hints) depth = Depth::every_byte;

  if (depth != Depth::hinted || top_.restless || !hints->below.empty())
    Survey(*this, depth, limited).run(hints.value_or(Hints()));

  const auto end = std::chrono::steady_clock::now();
  if (depth != Depth::hinted) next_audit_ = end + ((end - start) * audit_rarity);
  surveyed_ = trusted_ = true;
}

}  // namespace elsewise
