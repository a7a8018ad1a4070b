#include <sys/stat.h>

#include <cstring>

#include "snapshots/content.h"
#include "tests/snapshots/scene.h"

namespace elsewise::testing {
namespace {

constexpr const char* key = "sk-dummy-0123456789abcdefghij";

std::string listed(Store& store, const Hash& snapshot) {
  std::string text;
  for (const FileEntry& entry : list_snapshot(store, snapshot))
    text += entry.path.string() + (entry.kind == FileKind::left_out ? "? " : " ");
  return text;
}

ino_t inode_of(const fs::path& path) {
  struct stat status{};
  ::lstat(path.c_str(), &status);
  return status.st_ino;
}

/// A folder's listing as someone else might have written it.
Hash listing_of(Store& store, const std::vector<std::pair<std::string, Entry>>& entries) {
  Batch batch(store);
  ListingWriter writer(batch);
  for (const auto& [name, entry] : entries) writer.add(name, entry);
  const Hash hash = writer.finish();
  batch.commit();
  return hash;
}

Entry entry_of(Store& store, FileKind kind, const std::string& bytes) {
  return {.kind = kind, .mode = 0644, .size = bytes.size(), .content = store.put(bytes)};
}

/// Permissions bind only an ordinary user.
bool become_an_ordinary_user() {
  constexpr uid_t nobody = 65534;
  return ::getuid() != 0 || (::setgid(nobody) == 0 && ::setuid(nobody) == 0);
}

}  // namespace

TEST_CASE(
    "a restore removes what was made since, brings back what was deleted, and keeps the rest in place") {
  Scene scene;
  for (const char* path : {"same", "folder/deleted"}) scene.write(path, "text");
  const Hash snapshot = scene.workspace.capture();
  fs::create_hard_link(scene.work / "same", scene.folder.path() / "witness");
  fs::remove_all(scene.work / "folder");
  scene.write("made/since", "text");
  scene.workspace.restore(snapshot);
  CHECK(!fs::exists(scene.work / "made"));
  CHECK(read_file(scene.work / "folder/deleted") == "text");
  CHECK(inode_of(scene.work / "same") == inode_of(scene.folder.path() / "witness"));
}

TEST_CASE("the store, .env files, environments and excluded paths are only noted, and debris not at all") {
  Scene scene;
  for (const char* path : {".env", ".env.local", ".env.example", "app/node_modules/x", "conda/conda-meta/x",
                           "data/big/x", "app/__pycache__/x.cpython-311.pyc", "venv/lib/x"})
    scene.write(path, "text");
  ::mkfifo((scene.work / "pipe").c_str(), 0600);
  Store store(scene.work / "runs.db", Store::Open::or_create);
  Workspace workspace(store, scene.work, {.exclude = {"./data/big/"}});
  workspace.capture();
  scene.write("venv/pyvenv.cfg", "");
  const Hash snapshot = workspace.capture();
  const std::string expected =
      ".env? .env.example .env.local? app app/__pycache__ app/node_modules? conda? data data/big? runs.db? "
      "venv? ";
  CHECK(listed(store, snapshot) == expected);
  CHECK(workspace.capture() == snapshot);

  Workspace lane(store, scene.copy, {});
  lane.restore(snapshot);
  CHECK((fs::is_regular_file(scene.copy / ".env") && fs::is_empty(scene.copy / ".env")));
  CHECK((fs::is_directory(scene.copy / "venv") && fs::is_empty(scene.copy / "venv")));
  write_file(scene.copy / "new", "");
  fs::remove(scene.copy / "new");
  CHECK(lane.capture() == snapshot);

  Workspace linked(store, made(scene.folder.path() / "linked"), {.link_left_out_to = scene.work});
  linked.restore(snapshot);
  CHECK(read_file(scene.folder.path() / "linked/venv/lib/x") == "text");
  CHECK(listed(store, linked.capture()) == expected);

  workspace.restore(snapshot);
  CHECK(fs::is_empty(scene.work / "app/__pycache__"));
  CHECK(!fs::exists(scene.work / "pipe"));
  CHECK(fails_with("which no snapshot holds", [&] { workspace.restore(listing_of(store, {})); }));
  CHECK(read_file(scene.work / ".env") == "text");
}

TEST_CASE("a mount point stays, but what a trial installed does not reach the next one") {
  Scene scene;
  const Hash bare = scene.workspace.capture();
  scene.write(".env", "text");
  scene.lane.restore(scene.workspace.capture());
  const ino_t mount_point = inode_of(scene.copy / ".env");
  write_file(made(scene.copy / "node_modules") / "installed", "");
  ::mkfifo((scene.copy / "pipe").c_str(), 0600);
  scene.lane.capture();

  scene.lane.restore(bare, [](const fs::path&) { return false; });
  CHECK(inode_of(scene.copy / ".env") == mount_point);
  CHECK(!fs::exists(scene.copy / "node_modules"));
  CHECK(fs::exists(scene.copy / "pipe"));
  scene.lane.restore(bare);
  CHECK(!fs::exists(scene.copy / "pipe"));
}

TEST_CASE("what a trial wrote at a left-out path with nothing mounted on it is gone for the next trial") {
  Scene scene;
  scene.write("app/node_modules/original", "");
  const Hash snapshot = scene.workspace.capture();
  scene.lane.restore(snapshot);
  write_file(scene.copy / "app/node_modules/installed", "");
  scene.lane.restore(snapshot, [](const fs::path&) { return false; });
  CHECK(fs::exists(scene.copy / "app/node_modules/installed"));
  scene.lane.restore(snapshot);
  CHECK(fs::is_empty(scene.copy / "app/node_modules"));
}

TEST_CASE("an open file that would have to be replaced is refused before anything is touched") {
  Scene scene;
  for (const char* path : {"a", "log"}) scene.write(path, "1");
  const Hash snapshot = scene.workspace.capture();
  const IsOpen log_is_open = [](const fs::path& path) { return path == "log"; };
  for (const char* path : {"a", "log"}) scene.write(path, "2");
  CHECK(fails_with("has log open", [&] { scene.workspace.restore(snapshot, log_is_open); }));
  CHECK(read_file(scene.work / "a") == "2");
  scene.write("log", "1");
  scene.workspace.restore(snapshot, log_is_open);
  CHECK(read_file(scene.work / "a") == "1");
}

TEST_CASE("a credential is masked wherever it lies in a file, and put back by a restore") {
  Scene scene;
  scene.secrets.add("OPENAI_API_KEY", key);
  std::string text(3 << 20, '.');
  for (std::size_t edge = 1 << 16; edge < text.size(); edge += 1 << 16)
    text.replace(edge - 9, std::strlen(key), key);
  scene.write("config", text);
  fs::create_symlink(key, scene.work / "link");
  CHECK((scene.captured("config") == scene.secrets.hidden(text)));
  CHECK(scene.captured("link") == scene.secrets.hidden(key));
  scene.lane.restore(scene.workspace.capture());
  CHECK((read_file(scene.copy / "config") == text));
  CHECK(fs::read_symlink(scene.copy / "link") == key);
}

TEST_CASE("a snapshot can be restored although a value in it has since become a credential") {
  Scene scene;
  scene.write("config", key);
  const Hash snapshot = scene.workspace.capture();
  scene.secrets.add("OPENAI_API_KEY", key);
  scene.lane.restore(snapshot);
  CHECK(read_file(scene.copy / "config") == key);
}

TEST_CASE("a restore writes nothing outside its folder") {
  Scene scene;
  const fs::path outside = made(scene.folder.path() / "outside");
  const Entry file = entry_of(scene.store, FileKind::file, "written");
  const Entry link = entry_of(scene.store, FileKind::link, outside);
  const Entry folder{
      .kind = FileKind::folder, .mode = 0755, .content = listing_of(scene.store, {{"x", file}})};
  const auto is_malformed = [&](const std::vector<std::pair<std::string, Entry>>& entries) {
    return fails_with("malformed", [&] { scene.lane.restore(listing_of(scene.store, entries)); });
  };
  CHECK(is_malformed({{"..", folder}}));
  CHECK(is_malformed({{"../outside/x", file}}));
  CHECK(is_malformed({{outside / "x", file}}));
  CHECK(is_malformed({{"a", link}, {"a", folder}}));
  CHECK(is_malformed({{"a", link}, {"a/x", file}}));
  CHECK(is_malformed(
      {{"a", {.kind = FileKind::database, .content = scene.store.put("")}}, {"a-journal", file}}));

  write_file(outside / "kept", "written");
  const auto time = fs::last_write_time(outside / "kept");
  fs::create_symlink(outside, scene.copy / "a");
  fs::create_symlink(outside / "kept", scene.copy / "b");
  fs::create_hard_link(outside / "kept", scene.copy / "c");
  fs::create_symlink(outside, scene.copy / "d");
  scene.lane.restore(listing_of(scene.store, {{"a", folder}, {"b", file}, {"c", file}}));
  CHECK(read_file(scene.copy / "a/x") == "written");
  CHECK(std::distance(fs::directory_iterator(outside), {}) == 1);
  CHECK((fs::last_write_time(outside / "kept") == time));
}

TEST_CASE("absurd workspaces and snapshots are refused before anything is stored or written") {
  Scene scene;
  CHECK(fails_with("home folder", [&] { Workspace(scene.store, "/", {}); }));
  scene.write("sparse", "");
  fs::resize_file(scene.work / "sparse", std::uint64_t{9} << 30);
  CHECK(fails_with("more than 8 GB", [&] { scene.workspace.capture(); }));
  scene.workspace.restore(listing_of(scene.store, {}));
  CHECK(fs::is_empty(scene.work));

  Entry doubling{.size = 1 << 20};
  for (int level = 0; level < 60; ++level)
    doubling = {.kind = FileKind::folder,
                .content = listing_of(scene.store, {{"a", doubling}, {"b", doubling}})};
  CHECK(fails_with("holds more than", [&] { scene.lane.restore(doubling.content); }));
  CHECK(fs::is_empty(scene.copy));
}

TEST_CASE("read-only and unreadable entries do not stop an ordinary user") {
  CHECK(succeeded(spawn([] {
    if (!become_an_ordinary_user()) return false;
    Scene scene;
    scene.write("locked/file", "1");
    scene.write("secret", "1");
    fs::permissions(scene.work / "locked", fs::perms::owner_read | fs::perms::owner_exec);
    fs::permissions(scene.work / "secret", fs::perms::none);
    const Hash snapshot = scene.workspace.capture();
    scene.lane.restore(snapshot);
    write_file(scene.copy / "locked/file", "2");
    write_file(made(scene.copy / "junk/deep") / "file", "2");
    for (const char* path : {"junk/deep", "junk", "locked/file", "."})
      fs::permissions(scene.copy / path, fs::perms::none);
    scene.lane.restore(snapshot);
    return listed(scene.store, snapshot) == "locked locked/file secret? " &&
           scene.lane.capture() == snapshot && read_file(scene.copy / "locked/file") == "1";
  })));
}

TEST_CASE("editing a snapshot writes and removes files, and refuses paths that lead elsewhere") {
  Scene scene;
  for (const char* path : {"run.sh", "old", ".env"}) scene.write(path, "text");
  fs::permissions(scene.work / "run.sh", fs::perms::owner_all);
  fs::create_symlink("..", scene.work / "link");
  const Hash snapshot = scene.workspace.capture();
  const Hash edited = edit_snapshot(
      scene.store, snapshot,
      {{"./run.sh", "new"}, {"a/b/c", "deep"}, {"old", std::nullopt}, {"no/such", std::nullopt}});
  CHECK(listed(scene.store, edited) == ".env? a a/b a/b/c link run.sh ");
  scene.lane.restore(edited);
  CHECK(read_file(scene.copy / "run.sh") == "new");
  CHECK(fs::status(scene.copy / "run.sh").permissions() == fs::perms::owner_all);
  CHECK((fs::last_write_time(scene.copy / "run.sh") > fs::last_write_time(scene.work / "run.sh")));

  for (const char* path : {"../x", "/x", "a/../../x", "link/x", ".env", "node_modules/x", "."})
    CHECK_THROWS_AS(edit_snapshot(scene.store, snapshot, {{path, "text"}}), Error);
}

}  // namespace elsewise::testing
