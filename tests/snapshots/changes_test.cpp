// Changes that are hard to notice.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <thread>

#include "snapshots/maintenance.h"
#include "tests/snapshots/scene.h"

namespace elsewise::testing {
namespace {

/// A shared map of a file's first byte, which outlives its descriptor.
struct Mapped {
  explicit Mapped(const fs::path& path) {
    const Descriptor file(::open(path.c_str(), O_RDWR));
    byte = static_cast<char*>(::mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0));
  }
  Mapped(const Mapped&) = delete;
  Mapped& operator=(const Mapped&) = delete;
  ~Mapped() { ::munmap(byte, 1); }
  char* byte;
};

/// A workspace made while no descriptor is to be had gets no watcher.
std::unique_ptr<Workspace> make_workspace(Scene& scene, bool watched) {
  rlimit usual{};
  ::getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit none{0, usual.rlim_max};
  if (!watched) ::setrlimit(RLIMIT_NOFILE, &none);
  auto workspace = std::make_unique<Workspace>(scene.store, scene.work, WorkspaceOptions());
  ::setrlimit(RLIMIT_NOFILE, &usual);
  return workspace;
}

void outlast_the_clock_tick() { std::this_thread::sleep_for(std::chrono::milliseconds(30)); }

}  // namespace

TEST_CASE("no change is missed, with a watcher or without") {
  for (const bool watched : {true, false}) {
    CAPTURE(watched);
    Scene scene;
    const auto workspace = make_workspace(scene, watched);
    const auto captured = [&](const char* path) {
      return read_snapshot_file(scene.store, workspace->capture(), path);
    };
    const fs::path path = scene.work / "deep/file";
    scene.write("deep/file", "0");
    CHECK(captured("deep/file") == "0");

    INFO("edits of the same size and time");
    const auto time = fs::last_write_time(path);
    for (int i = 0; i < 100; ++i) {
      scene.write("deep/file", std::to_string(i % 10));
      fs::last_write_time(path, time);
      REQUIRE(captured("deep/file") == std::to_string(i % 10));
    }

    INFO("writes through a map");
    outlast_the_clock_tick();
    workspace->capture();
    {
      const Mapped map(path);
      for (const char byte : std::string("abc")) {
        *map.byte = byte;
        outlast_the_clock_tick();
        CHECK(captured("deep/file") == std::string(1, byte));
      }
      *map.byte = 'd';
    }
    CHECK(captured("deep/file") == "d");
    *Mapped(path).byte = 'e';
    CHECK(captured("deep/file") == "e");

    INFO("writes through a hard link");
    fs::create_hard_link(path, scene.work / "inside");
    scene.write("inside", "f");
    CHECK(captured("deep/file") == "f");
    fs::rename(scene.work / "inside", scene.folder.path() / "outside");
    workspace->capture();
    write_file(scene.folder.path() / "outside", "g");
    CHECK(captured("deep/file") == "g");
  }
}

TEST_CASE("a map that was made before the first capture is followed") {
  Scene scene;
  scene.write("file", "0");
  const Mapped map(scene.work / "file");
  *map.byte = 'a';
  CHECK(scene.captured("file") == "a");
  *map.byte = 'b';
  CHECK(scene.captured("file") == "b");
}

TEST_CASE("a change is found after the watcher's queue has overflowed") {
  Scene scene;
  for (const char* name : {"one", "other", "deep/quiet"}) scene.write(name, "0");
  scene.workspace.capture();
  const int queue_length = std::stoi(read_file("/proc/sys/fs/inotify/max_queued_events"));
  for (int i = 0; i <= queue_length; ++i)
    const Descriptor opened(::open((scene.work / (i % 2 == 0 ? "one" : "other")).c_str(), O_RDONLY));
  *Mapped(scene.work / "deep/quiet").byte = '1';
  scene.write("new/file", "1");
  CHECK(scene.captured("deep/quiet") == "1");
  scene.write("new/file", "2");
  CHECK(scene.captured("new/file") == "2");
}

TEST_CASE("a folder is followed through a rename, and the workspace through being made anew") {
  Scene scene;
  scene.write("a/b/file", "1");
  scene.workspace.capture();
  fs::rename(scene.work / "a", scene.work / "c");
  CHECK(scene.captured("c/b/file") == "1");
  scene.write("c/b/file", "2");
  CHECK(scene.captured("c/b/file") == "2");
  for (const char* text : {"3", "4"}) {
    fs::remove_all(scene.work);
    scene.write("c/b/file", text);
    CHECK(scene.captured("c/b/file") == text);
  }
}

TEST_CASE("a capture in a transaction that was rolled back is made again") {
  Scene scene;
  scene.write("deep/file", "text");
  CHECK_THROWS(scene.store.transaction([&] {
    scene.workspace.capture();
    throw bad_input("given up");
  }));
  CHECK(scene.captured("deep/file") == "text");
}

TEST_CASE("a step stores what it changed, not the history or the whole folder") {
  Scene scene;
  for (int i = 0; i < 2000; ++i) scene.write("flat/" + std::to_string(i), "");
  std::string history = noise(9'000'000, 0);
  scene.write("history", history);
  scene.workspace.capture();
  const std::int64_t before = stored_bytes(scene.store);
  for (int step = 1; step <= 10; ++step) {
    scene.write("history", history += noise(1000, step));
    scene.write("flat/7", std::to_string(step));
    CHECK(scene.workspace.capture() == scene.workspace.capture());
  }
  CHECK(stored_bytes(scene.store) - before < 10 * 60'000);
  CHECK((scene.captured("history") == history));
  CHECK(verify(scene.store).problems.empty());
}

}  // namespace elsewise::testing
