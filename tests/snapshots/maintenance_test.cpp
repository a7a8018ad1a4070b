#include "snapshots/maintenance.h"

#include "tests/snapshots/records.h"

namespace elsewise::testing {
namespace {

using enum Store::Open;
using Ids = std::set<std::string>;

/// a has the fork b and the trials t and u; f was forked from u; z stands apart.
fs::path family(const TemporaryFolder& folder) {
  fs::path path = folder.path() / "family.db";
  Store store(path, or_create);
  add_record(store, "a");
  add_record(store, "b", "fork", "a");
  add_record(store, "t", "trial", "a");
  add_record(store, "u", "trial", "a");
  add_record(store, "f", "fork", "u");
  add_record(store, "z");
  store.put("needed by nothing");
  return path;
}

Ids ids_in(Store& store) {
  Ids ids;
  for (const auto& [id, content] : contents_of(store)) ids.insert(id);
  return ids;
}

}  // namespace

TEST_CASE("a copied record brings its ancestors and its objects, and nothing else") {
  const TemporaryFolder folder;
  Store from(family(folder), existing);
  Store to(folder.path() / "export.db", or_create);
  CHECK(copy_records(from, to, {"f"}).records == 3);
  CHECK(ids_in(to) == Ids{"a", "f", "u"});
  CHECK(contents_of(to).at("f") == contents_of(from).at("f"));
  CHECK(verify(to).objects == 1 + (3 * 2));
  CHECK(fails_with("has no record", [&] { copy_records(from, to, {"nobody"}); }));
}

TEST_CASE("merging again changes nothing, but picks up a run that has gone on") {
  const TemporaryFolder folder;
  Store from(family(folder), existing);
  Store to(folder.path() / "all.db", or_create);
  CHECK(merge(from, to).records == 6);
  CHECK(merge(from, to).already_there == 6);
  CHECK(merge(to, to).records == 0);

  add_step(from, "a", 1);
  add_step(to, "z", 1);
  CHECK(merge(from, to).records == 1);
  CHECK(contents_of(to).at("a") == contents_of(from).at("a"));
  CHECK(to.parts("z").size() == 2);
}

TEST_CASE("a chain of needs as long as a very long run can be copied") {
  Scene scene;
  scene.store.transaction([&] {
    Hash last = scene.store.put("");
    for (int i = 0; i < 50'000; ++i) last = scene.store.put("", {last});
    scene.store.save({.id = "long", .kind = "recording"});
    scene.store.set_parts("long", {{0, last}});
  });
  Store to(scene.folder.path() / "other.db", or_create);
  CHECK(merge(scene.store, to).objects == 50'001);
}

TEST_CASE("collecting removes what was asked and what nothing needs, and keeps the rest whole") {
  const TemporaryFolder folder;
  Store store(family(folder), alone);
  const auto before = contents_of(store);
  CHECK(collect(store, {}).objects == 1);
  CHECK(contents_of(store) == before);

  CHECK(collect(store, {.trials = true}).records == 1);
  CHECK(ids_in(store) == Ids{"a", "b", "f", "u", "z"});
  CHECK(collect(store, {.remove = {"a"}}).records == 4);
  CHECK(contents_of(store) == Contents{{"z", before.at("z")}});
  CHECK(verify(store).objects == 1 + 2);
}

TEST_CASE("collecting is refused while another process may still name an object that it has put") {
  const TemporaryFolder folder;
  const fs::path path = family(folder);
  Pipe has_put;
  Pipe may_go_on;
  const pid_t writer = spawn([&] {
    Store store(path, existing);
    const Hash hash = store.put("not named yet");
    has_put.send();
    may_go_on.receive();
    store.set_parts("z", {{1, hash}});
    return true;
  });
  has_put.receive();
  CHECK(fails_with("in use by another process", [&] { Store(path, alone); }));
  may_go_on.send();
  REQUIRE(succeeded(writer));

  Store store(path, alone);
  collect(store, {});
  CHECK(store.get(store.parts("z").at(1)).bytes == "not named yet");
}

TEST_CASE("verify names the runs that damage reaches, and removing them leaves a sound store") {
  const TemporaryFolder folder;
  const fs::path path = family(folder);
  const std::string key = Store(path, existing).parts("u").at(0).hex().substr(0, 32);
  Database(path).run("DELETE FROM objects WHERE key = x'" + key + "'");

  Store store(path, alone);
  CHECK(verify(store).damaged_records == std::vector<std::string>{"f", "u"});
  Store other(folder.path() / "other.db", or_create);
  CHECK(fails_with("is damaged", [&] { merge(store, other); }));
  CHECK(verify(other).problems.empty());
  CHECK(fails_with("nothing was removed", [&] { collect(store, {.remove = {"z"}}); }));
  collect(store, {.remove = {"u"}});
  CHECK(verify(store).problems.empty());
  CHECK(ids_in(store) == Ids{"a", "b", "t", "z"});
}

TEST_CASE("a flipped bit anywhere in the file is either found or changes nothing that is read") {
  const TemporaryFolder folder;
  const fs::path path = family(folder);
  const std::string sound = read_file(path);
  const Contents expected = [&] {
    Store store(path, existing);
    return contents_of(store);
  }();

  int found = 0;
  for (std::size_t at = 0; at < sound.size(); at += is_thorough() ? 1 : 13) {
    std::string flipped = sound;
    flipped[at] = static_cast<char>(flipped[at] ^ (1 << (at % 8)));
    fs::remove(path);
    write_file(path, flipped);
    fs::permissions(path, fs::perms::owner_read);
    bool passes = false;
    failure_of([&] {
      Store store(path, existing);
      passes = verify(store).problems.empty();
    });
    found += passes ? 0 : 1;
    if (!passes) continue;
    CAPTURE(at);
    Store store(path, existing);
    REQUIRE(contents_of(store) == expected);
  }
  CHECK(found > 100);
}

}  // namespace elsewise::testing
