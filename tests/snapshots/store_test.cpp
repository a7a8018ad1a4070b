#include "snapshots/store.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "snapshots/maintenance.h"
#include "tests/snapshots/scene.h"

namespace elsewise::testing {
namespace {

using enum Store::Open;

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

struct Model {
  std::map<Hash, Object> objects;
  std::map<std::string, Record> records;
  std::map<std::string, Parts> parts;
};

void write_at_random(Store& store, Model& model, std::mt19937_64& random) {
  const auto word = [&] { return std::vector<std::string>{"", "a", "b'%"}[random() % 3]; };
  Object object{.bytes = random() % 2 == 0 ? noise(random() % 9000, random() % 5)
                                           : std::string(random() % 9000, 'x')};
  for (const auto& [hash, need] : model.objects) {
    if (random() % 20 == 0) object.needs.push_back(hash);
  }
  const Hash hash = store.put(object.bytes, object.needs);
  model.objects[hash] = object;

  const auto time = static_cast<std::int64_t>(random());
  const Record record{
      fmt::format("{:02b}", random() % 8), "k" + word(), word(), word(), word(), time, word()};
  const auto slot = static_cast<std::int64_t>(random() % 5) - 1;
  store.save(record);
  store.set_parts(record.id, {{slot, hash}});
  model.records[record.id] = record;
  model.parts[record.id][slot] = hash;
}

void check_against(Store& store, const Model& model) {
  for (const auto& [hash, object] : model.objects) {
    REQUIRE(store.get(hash).bytes == object.bytes);
    REQUIRE(store.get(hash).needs == object.needs);
  }
  for (const auto& [id, record] : model.records) {
    REQUIRE(store.parts(id) == model.parts.at(id));
    std::vector<Record> alike;
    for (const auto& [other_id, other] : model.records) {
      if (other_id[0] == id[0] && other.kind == record.kind && other.parent == record.parent)
        alike.push_back(other);
    }
    std::ranges::sort(alike, std::greater(), &Record::created_ms);
    REQUIRE(store.find({.id_prefix = id.substr(0, 1), .kind = record.kind, .parent = record.parent}) ==
            alike);
  }
  REQUIRE(store.find({}).size() == model.records.size());
}

}  // namespace

TEST_CASE("SHA-256 gives the standard's own example") {
  CHECK(sha256("abc").hex() == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(sha256("abc").prefix() == 0xba7816bf8f01cfea);
}

TEST_CASE("the store agrees with a model through writes, rollbacks and reopening") {
  const TemporaryFolder folder;
  std::mt19937_64 random(1);
  Model model;
  for (int opening = 0; opening < 5; ++opening) {
    Store store(folder.path() / "store.db", or_create);
    for (int round = 0; round < 10; ++round) {
      store.transaction([&] {
        write_at_random(store, model, random);
        Model abandoned = model;
        CHECK_THROWS(store.transaction([&] {
          write_at_random(store, abandoned, random);
          throw bad_input("given up");
        }));
      });
      write_at_random(store, model, random);
      check_against(store, model);
    }
  }
}

TEST_CASE("a new store is private, ignored by git, and one file once closed") {
  const TemporaryFolder folder;
  const fs::path inside = folder.path() / ".elsewise";
  {
    Store store(inside / "store.db", or_create);
    store.put("something");
    CHECK(fs::status(inside).permissions() == fs::perms::owner_all);
    for (const char* name : {"store.db", "store.db-wal", "store.db-shm"})
      CHECK(fs::status(inside / name).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  }
  CHECK(names_in(inside) == std::vector<std::string>{".gitignore", "store.db"});
  CHECK(read_file(inside / ".gitignore") == "*\n");
}

TEST_CASE("reading a store leaves its bytes and its folder as they were, whether or not it may be written") {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "odd?#%20 name.db";
  const Hash hash = Store(path, or_create).put("kept");
  const std::string before = read_file(path);
  for (const auto permissions : {fs::perms::owner_all, fs::perms::owner_read}) {
    fs::permissions(path, permissions);
    CHECK(Store(path, existing).get(hash).bytes == "kept");
    CHECK(names_in(folder.path()).size() == 1);
    CHECK(read_file(path) == before);
  }
  CHECK(fails_with("readonly", [&] { Store(path, existing).put("more"); }));
}

TEST_CASE("what is not a store, or is a newer one, is named as such and left alone") {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "file";
  CHECK(fails_with("there is no store", [&] { Store(path, existing); }));
  CHECK(fails_with("not an Elsewise store", [&] { Store(folder.path(), or_create); }));

  const auto is_refused = [&](std::string_view words) {
    const std::string before = read_file(path);
    return fails_with(words, [&] { Store(path, or_create); }) && read_file(path) == before;
  };
  for (const std::string& text : {std::string("x"), std::string("notes\n"), noise(5000, 1)}) {
    write_file(path, text);
    CHECK(is_refused("not an Elsewise store"));
  }
  fs::remove(path);
  Database(path).run("CREATE TABLE orders (id)");
  CHECK(is_refused("not an Elsewise store"));
  fs::remove(path);
  Store(path, or_create).put("");
  Database(path).run("PRAGMA user_version = 2");
  CHECK(is_refused("has format 2"));
}

TEST_CASE("an object that claims to be huge is refused before it is unpacked") {
  Scene scene;
  const Hash hash = scene.store.put(std::string(5000, 'x'));
  Database(scene.store.path()).run("UPDATE objects SET size = 1e12");
  CHECK(fails_with("does not match its hash", [&] { scene.store.get(hash); }));
}

TEST_CASE("500 steps of two objects each, 650 KB that do not compress, fit in 0.8 MB") {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "store.db";
  {
    Store store(path, or_create);
    store.save({.id = "run", .kind = "recording"});
    for (int step = 0; step < 500; ++step) {
      const Hash message = store.put(noise(1000 - (step % 350), step));
      store.set_parts("run", {{step, store.put(noise(268 + (step % 350), step + 500), {message})}});
    }
  }
  CHECK(fs::file_size(path) <= 800'000);
}

TEST_CASE("threads share one store") {
  Scene scene;
  scene.store.save({.id = "run", .kind = "recording"});
  std::vector<std::jthread> threads(4);
  int next_slot = 0;
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 50; ++i) {
        const Hash hash = scene.store.put(noise(100, i));
        scene.store.transaction([&] { scene.store.set_parts("run", {{next_slot++, hash}}); });
      }
    });
  }
  threads.clear();
  CHECK(scene.store.parts("run").size() == 200);
  CHECK(verify(scene.store).objects == 50);
}

}  // namespace elsewise::testing
