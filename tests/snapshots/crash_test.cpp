// Real processes that share a store, are killed, or run out of space.
#include <sys/resource.h>

#include <csignal>
#include <thread>

#include "snapshots/maintenance.h"
#include "tests/snapshots/records.h"

namespace elsewise::testing {
namespace {

using enum Store::Open;
using Clock = std::chrono::steady_clock;

/// Times `work` once, then kills it again and again at moments spread over that time. `check` follows each.
void kill_repeatedly(const std::function<void()>& prepare, const std::function<void()>& work,
                     const std::function<void()>& check) {
  std::mt19937_64 random(1);
  Clock::duration whole{};
  int killed = 0;
  for (int round = 0; killed < (is_thorough() ? 334 : 10); ++round) {
    prepare();
    const auto start = Clock::now();
    const pid_t child = spawn([&] { return work(), true; });
    if (round > 0) {
      std::this_thread::sleep_for(whole * (random() % 1000) / 1000);
      ::kill(child, SIGKILL);
    }
    const bool finished = succeeded(child);
    REQUIRE((finished || round > 0));
    if (finished) whole = Clock::now() - start;
    killed += finished ? 0 : 1;
    check();
  }
}

void fill(const fs::path& path) {
  Store store(path, or_create);
  add_record(store, "kept");
  for (int slot = 1; slot < 20; ++slot) add_step(store, "kept", slot, 20'000);
  for (int i = 0; i < 20; ++i) add_record(store, fmt::format("trial {}", i), "trial", "kept");
}

Contents sound_contents(const fs::path& path) {
  Store store(path, existing);
  REQUIRE(verify(store).problems == std::vector<std::string>());
  return contents_of(store);
}

}  // namespace

TEST_CASE("a writer that is killed loses no step that it had committed") {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "store.db";
  std::optional<Pipe> committed;
  kill_repeatedly(
      [&] {
        fs::remove(path);
        committed.emplace();
      },
      [&] {
        Store store(path, or_create);
        store.save({.id = "run", .kind = "recording"});
        for (int slot = 0; slot < 100; ++slot, committed->send()) add_step(store, "run", slot, 3000);
      },
      [&] {
        committed->writing = {};
        Store store(path, or_create);
        CHECK(verify(store).problems.empty());
        CHECK(store.parts("run").size() >= read_all(committed->reading.get()).size());
      });
}

TEST_CASE("a merge that is killed leaves a sound store, and can be run again") {
  const TemporaryFolder folder;
  const fs::path source = folder.path() / "source.db";
  const fs::path path = folder.path() / "store.db";
  fill(source);
  const Contents expected = sound_contents(source);
  const auto merge_all = [&] {
    Store from(source, existing);
    Store to(path, existing);
    merge(from, to);
  };
  kill_repeatedly(
      [&] {
        fs::remove(path);
        Store(path, or_create).put("its own");
      },
      merge_all,
      [&] {
        for (const auto& [id, content] : sound_contents(path)) CHECK(content == expected.at(id));
        merge_all();
        CHECK(sound_contents(path) == expected);
      });
}

TEST_CASE("a collection that is killed has removed all that it was asked to, or nothing") {
  const TemporaryFolder folder;
  const fs::path full = folder.path() / "full.db";
  const fs::path path = folder.path() / "store.db";
  fill(full);
  const Contents all = sound_contents(full);
  const Contents kept = {{"kept", all.at("kept")}};
  kill_repeatedly([&] { fs::copy_file(full, path, fs::copy_options::overwrite_existing); },
                  [&] {
                    Store store(path, alone);
                    collect(store, {.trials = true});
                  },
                  [&] {
                    const Contents left = sound_contents(path);
                    CHECK((left == all || left == kept));
                  });
}

TEST_CASE("eight processes make and share one store") {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "new" / "store.db";
  std::vector<pid_t> writers(8);
  for (pid_t& writer : writers) {
    writer = spawn([&] {
      const std::string id = std::to_string(::getpid());
      for (int slot = 0; slot < 100;) {
        Store store(path, or_create);
        store.save({.id = id, .kind = "recording"});
        for (int i = 0; i < 20; ++i) add_step(store, id, slot++);
      }
      return true;
    });
  }
  for (const pid_t writer : writers) CHECK(succeeded(writer));
  CHECK(sound_contents(path).size() == 8);
  for (const pid_t writer : writers) CHECK(Store(path, existing).parts(std::to_string(writer)).size() == 100);
}

TEST_CASE("a write that the disk refuses is a clear error, and loses nothing") {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "store.db";
  Pipe committed;
  CHECK(succeeded(spawn([&] {
    const rlimit one_megabyte{1 << 20, 1 << 20};
    std::signal(SIGXFSZ, SIG_IGN);
    ::setrlimit(RLIMIT_FSIZE, &one_megabyte);
    Store store(path, or_create);
    store.save({.id = "run", .kind = "recording"});
    return fails_with("cannot use the store", [&] {
      for (int slot = 0;; ++slot, committed.send())
        store.transaction([&] { add_step(store, "run", slot, 9000); });
    });
  })));
  committed.writing = {};
  CHECK(sound_contents(path).size() == 1);
  CHECK(Store(path, existing).parts("run").size() == read_all(committed.reading.get()).size());
}

TEST_CASE("a capture that finds the store full is whole once there is room again") {
  Scene scene;
  scene.write("a/small", "small");
  scene.write("b/large", noise(500'000, 1));
  Tables(scene.store)->run_script("PRAGMA max_page_count = 50");
  CHECK(fails_with("too full", [&] { scene.workspace.capture(); }));
  Tables(scene.store)->run_script("PRAGMA max_page_count = 1000000");
  CHECK(scene.captured("a/small") == "small");
  CHECK(verify(scene.store).problems.empty());
}

}  // namespace elsewise::testing
