// Random edits, captures and restores, beside a model that is nothing but a plain walk of the folder.
#include <fcntl.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>
#include <sys/stat.h>

#include <map>
#include <set>

#include "tests/snapshots/scene.h"

namespace elsewise::testing {
namespace {

struct Seen {
  std::string shape;  // type, permissions and content
  std::int64_t mtime_ns = 0;
  bool operator==(const Seen&) const = default;
};
using Model = std::map<fs::path, Seen>;

Model walk(const fs::path& root) {
  Model model;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    struct stat status{};
    ::lstat(entry.path().c_str(), &status);
    std::string shape = std::to_string(status.st_mode) + ' ';
    if (S_ISLNK(status.st_mode)) shape += fs::read_symlink(entry.path()).string();
    if (S_ISREG(status.st_mode)) shape += read_file(entry.path());
    model[entry.path().lexically_relative(root)] = {
        shape, (status.st_mtim.tv_sec * 1'000'000'000) + status.st_mtim.tv_nsec};
  }
  return model;
}

std::set<fs::path> differing(const Model& one, const Model& other) {
  std::set<fs::path> paths;
  for (const auto& [from, to] : {std::pair(&one, &other), std::pair(&other, &one)}) {
    for (const auto& [path, seen] : *from) {
      if (!to->contains(path) || to->at(path).shape != seen.shape) paths.insert(path);
    }
  }
  return paths;
}

int pick(int count) { return *rc::gen::resize(100, rc::gen::inRange(0, count)); }

/// Few names, so that edits often meet. The path never leads through a link.
fs::path some_path(const fs::path& root) {
  const std::vector<std::string> names = {"a", "a-wal", "b c\n\xff"};
  fs::path path = root / names[pick(3)];
  while (fs::is_directory(fs::symlink_status(path)) && pick(4) != 0) path /= names[pick(3)];
  return path;
}

void edit_at_random(const fs::path& root) {
  const fs::path path = some_path(root);
  const fs::file_status status = fs::symlink_status(path);
  const bool writable = fs::is_regular_file(status) || !fs::exists(status);
  std::error_code may_fail;
  switch (pick(8)) {
    case 0:
      fs::remove_all(path);
      break;
    case 1:
      fs::create_directory(path, may_fail);
      break;
    case 2:
      fs::create_symlink(pick(2) == 0 ? "a" : "../nowhere", path, may_fail);
      break;
    case 3:
      fs::rename(path, some_path(root), may_fail);
      break;
    case 4:
      if (!fs::is_symlink(status)) fs::permissions(path, static_cast<fs::perms>(0700 + pick(64)), may_fail);
      break;
    case 5:
      if (writable) write_file(path, noise(std::vector{0, 65536, 70000}[pick(3)], pick(2)));
      break;
    default:
      if (writable) write_file(path, std::to_string(pick(10)));
  }
}

void restores_what_was_captured() {
  Scene scene;
  std::vector<std::pair<Hash, Model>> history;
  for (int round = 0; round < 12; ++round) {
    for (int edits = pick(8); edits > 0; --edits) edit_at_random(scene.work);
    if (history.empty() || pick(4) != 0) history.emplace_back(scene.workspace.capture(), walk(scene.work));
    const auto& [snapshot, model] = history[pick(static_cast<int>(history.size()))];

    std::set<fs::path> changed;
    for (const FileChange& change : diff_snapshots(scene.store, snapshot, history.back().first))
      changed.insert(change.path);
    RC_ASSERT(changed == differing(model, history.back().second));
    RC_ASSERT(list_snapshot(scene.store, snapshot).size() == model.size());

    const bool in_place = pick(3) == 0;
    Workspace& target = in_place ? scene.workspace : scene.lane;
    edit_at_random(in_place ? scene.work : scene.copy);
    target.restore(snapshot);
    RC_ASSERT(walk(in_place ? scene.work : scene.copy) == model);
    if (pick(2) == 0) RC_ASSERT(target.capture() == snapshot);
  }
}

}  // namespace

TEST_CASE("any sequence of edits, captures and restores agrees with a plain walk of the folder") {
  rc::detail::TestListenerAdapter quiet;
  const auto result = rc::detail::checkTestable(restores_what_was_captured, rc::detail::TestMetadata{},
                                                rc::detail::TestParams{.seed = 1}, quiet);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  CHECK_MESSAGE(result.is<rc::detail::SuccessResult>(), message.str());
}

}  // namespace elsewise::testing
