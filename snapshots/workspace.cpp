#include "snapshots/workspace.h"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "snapshots/mirror.h"
#include "snapshots/restore_plan.h"
#include "support/error.h"

namespace elsewise {
namespace {

bool holds_the_home_folder(const fs::path& folder) {
  passwd user{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer{};
  ::getpwuid_r(::getuid(), &user, buffer.data(), buffer.size(), &found);
  return folder == "/" || (found != nullptr && is_within(user.pw_dir, folder));
}

fs::path checked_root(const fs::path& folder) {
  if (!fs::is_directory(folder))
    throw bad_input("the workspace " + folder.string() + " is not a folder", "Name one with --workspace.");
  fs::path root = fs::canonical(folder);
  if (holds_the_home_folder(root)) {
    throw refusal("the workspace " + root.string() + " would put your whole home folder in the store",
                  "Run the agent in a folder of its own, or name one with --workspace.");
  }
  return root;
}

/// Stores what is stale in a surveyed folder.
class Capture {
 public:
  Capture(Store& store, Mirror& mirror) : mirror_(mirror), batch_(store), cursor_(mirror.root()) {}

  void run() {
    store_folder("", mirror_.top());
    batch_.commit();
  }

 private:
  void store_folder(const std::string& path, Node& folder) {
    ListingWriter listing(batch_);
    // A database comes before its side files in this order, so it is known for one by then.
    for (auto& [name, node] : folder.children) {
      if (node.treatment == Treatment::debris || node.treatment == Treatment::ignored) continue;
      if (folder.is_side_file(name)) {
        node.stale = true;
      } else if (!node.stale || node.treatment == Treatment::left_out ||
                 store_entry(join_path(path, name), node)) {
        listing.add(name, node.entry);
      }
    }
    folder.entry = {.kind = FileKind::folder,
                    .mode = folder.stamp.mode & 0777,
                    .mtime_ns = folder.stamp.mtime_ns,
                    .content = listing.finish()};
    folder.stale = false;
    folder.sum_up();
  }

  /// False if it has gone since the survey.
  bool store_entry(const std::string& path, Node& node) {
    if (S_ISDIR(node.stamp.mode)) {
      store_folder(path, node);
      return true;
    }
    const std::optional<Entry> entry = mirror_.read(cursor_, path, node, batch_);
    if (entry) {
      node.entry = *entry;
      node.stale = false;
    } else {
      node = {};
    }
    node.sum_up();
    return entry.has_value();
  }

  Mirror& mirror_;
  Batch batch_;
  Cursor cursor_;
};

}  // namespace

struct Workspace::State {
  State(Store& store, const fs::path& root, WorkspaceOptions options)
      : store(store),
        link_left_out_to(std::move(options.link_left_out_to)),
        mirror(root, LeftOut(root, store.path(), options.exclude),
               options.secrets != nullptr ? *options.secrets : no_secrets) {}

  Store& store;
  std::optional<fs::path> link_left_out_to;
  Secrets no_secrets;
  Mirror mirror;
  int rollbacks = store.rollbacks();
};

Workspace::Workspace(Store& store, const fs::path& folder, WorkspaceOptions options)
    : state_(std::make_unique<State>(store, checked_root(folder), std::move(options))) {}

Workspace::~Workspace() = default;

Hash Workspace::capture() try {
  Mirror& mirror = state_->mirror;
  // The last capture may have been part of a transaction that was then rolled back.
  const int rollbacks = state_->store.rollbacks();
  if (std::exchange(state_->rollbacks, rollbacks) != rollbacks) mirror.distrust();
  mirror.survey(/*limited=*/true);
  if (mirror.top().stale) Capture(state_->store, mirror).run();
  return mirror.top().entry.content;
} catch (...) {
  state_->mirror.distrust();
  throw;
}

void Workspace::restore(const Hash& snapshot, const IsOpen& is_open) try {
  Mirror& mirror = state_->mirror;
  const Restore restore{state_->store, mirror, is_open, state_->link_left_out_to};
  if ((fs::status(mirror.root()).permissions() & fs::perms::owner_all) != fs::perms::owner_all)
    fs::permissions(mirror.root(), fs::perms::owner_all, fs::perm_options::add);
  mirror.survey(/*limited=*/false);
  const std::vector<Action> actions = plan_restore(restore, snapshot, /*checking=*/false);
  if (actions.empty()) return;
  carry_out(restore, actions);
  mirror.survey(/*limited=*/false);
  const std::vector<Action> left = plan_restore(restore, snapshot, /*checking=*/true);
  if (left.empty()) return;
  throw refusal(left.front().path + " differs from the snapshot even after being restored",
                "Something keeps writing to it; stop that, or have it write outside the workspace.");
} catch (...) {
  state_->mirror.distrust();
  throw;
}

}  // namespace elsewise
