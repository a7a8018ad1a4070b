#include "snapshots/restore_plan.h"

#include <sys/stat.h>

#include "snapshots/content.h"
#include "snapshots/database_file.h"
#include "snapshots/database_image.h"
#include "support/error.h"

namespace elsewise {
namespace {

using enum Action::Type;

class Planner {
 public:
  Planner(const Restore& restore, bool checking)
      : restore_(restore), mirror_(restore.mirror), checking_(checking), cursor_(mirror_.root()) {}

  std::vector<Action> plan(const Hash& snapshot) && {
    plan_inside("", mirror_.top(), snapshot);
    return std::move(actions_);
  }

 private:
  void plan_inside(const std::string& path, Node& folder, const Hash& wanted) {
    if (folder.holds(wanted)) return;
    const std::size_t planned = actions_.size();
    const Listing listing = get_listing(restore_.store, wanted);
    bool has_more = false;
    for (auto& [name, node] : folder.children) {
      if (listing.contains(name) || is_side_file(listing, name)) continue;
      has_more |= node.treatment == Treatment::left_out;
      if (!may_stay(join_path(path, name), node)) plan_removal(join_path(path, name), node);
    }
    for (const auto& [name, entry] : listing) {
      const auto node = folder.children.find(name);
      if (node == folder.children.end()) {
        plan_creation(join_path(path, name), entry);
      } else {
        plan_change(join_path(path, name), node->second, entry);
        has_more |= entry.kind == FileKind::folder && node->second.stale;
      }
    }
    folder.entry.content = wanted;
    folder.stale = has_more || actions_.size() > planned;
    folder.sum_up();
  }

  void plan_change(const std::string& path, Node& node, const Entry& wanted) {
    if (wanted.kind == FileKind::left_out && can_stand_in(path, node, wanted)) {
      const bool stands_in = node.stands_in || S_ISLNK(node.stamp.mode) || is_empty(path, node);
      node = {.entry = wanted, .stamp = node.stamp, .treatment = Treatment::left_out, .stands_in = stands_in};
      node.sum_up();
    } else if (wanted.kind == FileKind::folder && node.entry.kind == FileKind::folder) {
      const std::size_t planned = actions_.size();
      plan_inside(path, node, wanted.content);
      if (actions_.size() > planned || !has_mode_and_time(node, wanted)) add(set_mode_and_time, path, wanted);
      node.entry = wanted;
    } else if (!plan_file(path, node, wanted)) {
      plan_removal(path, node);
      plan_creation(path, wanted);
    }
  }

  /// False if the file has to be replaced.
  bool plan_file(const std::string& path, Node& node, const Entry& wanted) {
    if (node.treatment != Treatment::captured || S_ISDIR(node.stamp.mode)) return false;
    if (wanted.kind == FileKind::folder || wanted.kind == FileKind::left_out) return false;
    const bool agrees = has_content(path, node, wanted);
    if (!agrees && wanted.kind == FileKind::database && S_ISREG(node.stamp.mode) && is_in_use(path, node)) {
      add(copy_over, path, wanted);
      add(set_mode_and_time, path, wanted);
      return true;
    }
    if (!agrees) return false;
    if (!has_mode_and_time(node, wanted)) {
      // Another name of the same file may be outside the folder.
      if (node.stamp.links > 1 && !is_open(path)) return false;
      add(set_mode_and_time, path, wanted);
    }
    node.entry = wanted;
    node.stale = false;
    node.sum_up();
    return true;
  }

  bool has_content(const std::string& path, Node& node, const Entry& wanted) {
    if (wanted.kind != FileKind::database && node.stamp.size != wanted.size) return false;
    Batch unstored;
    const std::optional<Entry> seen = node.stale ? mirror_.read(cursor_, path, node, unstored) : node.entry;
    if (!seen || seen->kind != wanted.kind) return false;
    if (seen->content == wanted.content) return true;
    if (wanted.kind == FileKind::database)
      return (checking_ || restore_.is_open || is_in_use(path, node)) && holds_the_same(path, wanted);
    // The snapshot may hold in the clear a value that is known as a credential only today.
    if (!checking_ && !is_open(path)) return false;
    Entry remasked = wanted;
    put_content(unstored, mirror_.secrets().hidden(get_content(restore_.store, wanted)), remasked);
    return seen->content == remasked.content;
  }

  bool holds_the_same(const std::string& path, const Entry& wanted) {
    const auto [folder, name] = cursor_.at(path);
    const Descriptor file = open_to_read(folder, name);
    if (!file) return false;
    std::string image = get_content(restore_.store, wanted);
    reveal_in_database(mirror_.secrets(), image);
    DatabaseImage present(read_database_image(folder, name, file.get()), path);
    return DatabaseImage(std::move(image), path).holds_the_same_as(present);
  }

  [[nodiscard]] bool has_mode_and_time(const Node& node, const Entry& wanted) const {
    return (wanted.kind == FileKind::link || (node.stamp.mode & 0777) == wanted.mode) &&
           (checking_ || node.stamp.mtime_ns == wanted.mtime_ns);
  }

  bool can_stand_in(const std::string& path, const Node& node, const Entry& wanted) {
    if (is_kept_for_good(path)) return true;
    // Nothing was mounted here, so an earlier trial could write in it.
    if (node.stands_in && !restore_.is_open && !S_ISLNK(node.stamp.mode) && !is_empty(path, node))
      return false;
    if (!S_ISLNK(node.stamp.mode))
      return wanted.mode == plain_folder_mode ? S_ISDIR(node.stamp.mode) : S_ISREG(node.stamp.mode);
    const auto [folder, name] = cursor_.at(path);
    return restore_.link_left_out_to &&
           read_link(folder, name) == (*restore_.link_left_out_to / path).string();
  }

  /// Whether an entry that the snapshot does not list is left where it is.
  bool may_stay(const std::string& path, Node& node) {
    if (node.treatment == Treatment::ignored || is_kept_for_good(path)) return true;
    // A running agent may be listening on its socket, and may compile a module at any time.
    if (node.treatment == Treatment::debris)
      return checking_ || (restore_.is_open && !S_ISDIR(node.stamp.mode));
    // From outside a sandbox a mount point looks empty, and removing it would undo the mount.
    return node.treatment == Treatment::left_out && is_empty(path, node);
  }

  bool is_empty(const std::string& path, const Node& node) {
    if (!S_ISDIR(node.stamp.mode)) return S_ISREG(node.stamp.mode) && node.stamp.size == 0;
    const auto [folder, name] = cursor_.at(path);
    const auto names = list_folder(open_folder(folder, name).get());
    return names && names->empty();
  }

  void plan_removal(const std::string& path, const Node& node) {
    refuse_unless_removable(path, node);
    add(erase, path);
  }

  void refuse_unless_removable(const std::string& path, const Node& node) const {
    if (node.treatment == Treatment::ignored || is_kept_for_good(path))
      throw refusal("restoring would remove " + path + ", which no snapshot holds",
                    "Restore to another folder.");
    if (node.treatment == Treatment::captured && S_ISREG(node.stamp.mode) && is_open(path)) {
      throw refusal("the agent has " + path + " open, and it differs from the recording",
                    "Have the agent close it between steps, or write it outside the workspace.");
    }
    for (const auto& [name, child] : node.children) refuse_unless_removable(join_path(path, name), child);
  }

  void plan_creation(const std::string& path, const Entry& wanted) {
    created_.add({.entries = 1, .bytes = wanted.size});
    add(create, path, wanted);
    if (wanted.kind != FileKind::folder) return;
    for (const auto& [name, entry] : get_listing(restore_.store, wanted.content))
      plan_creation(join_path(path, name), entry);
    add(set_mode_and_time, path, wanted);
  }

  [[nodiscard]] bool is_kept_for_good(const std::string& path) const {
    return mirror_.irreplaceable().contains(path);
  }
  [[nodiscard]] bool is_open(const std::string& path) const {
    return restore_.is_open && restore_.is_open(path);
  }
  bool is_in_use(const std::string& path, Node& node) {
    return is_open(path) || (node.stamp.links == 1 && mirror_.has_writer(cursor_, path, node));
  }
  void add(Action::Type type, const std::string& path, const Entry& entry = {}) {
    actions_.push_back({type, path, entry});
  }

  const Restore& restore_;
  Mirror& mirror_;
  bool checking_;
  Cursor cursor_;
  Extent created_;
  std::vector<Action> actions_;
};

}  // namespace

std::vector<Action> plan_restore(const Restore& restore, const Hash& snapshot, bool checking) {
  if (restore.mirror.top().holds(snapshot)) return {};  // without opening the folder
  return Planner(restore, checking).plan(snapshot);
}

}  // namespace elsewise
