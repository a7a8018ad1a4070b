#include "snapshots/store.h"

#include <doctest/doctest.h>

namespace elsewise {

TEST_CASE("what was stored is there after reopening") {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "new" / "store.db";
  const Record record{.id = "ab", .kind = "recording", .name = "n", .created_ms = 5, .summary = "{}"};
  Hash hash;
  {
    Store store(path, Store::Open::or_create);
    hash = store.put(std::string(999, 'x'), {store.put("")});
    store.save({.id = "ab", .kind = "trial"});
    store.transaction([&] { store.set_parts("ab", {{-1, hash}}); });
    store.save(record);
  }
  Store store(path, Store::Open::existing);
  CHECK(store.get(hash).bytes == std::string(999, 'x'));
  CHECK(store.get(store.get(hash).needs.at(0)).bytes.empty());
  CHECK(store.find({.id_prefix = "a", .kind = "recording", .parent = ""}) == std::vector{record});
  CHECK(store.parts("ab") == Parts{{-1, hash}});
}

}  // namespace elsewise
