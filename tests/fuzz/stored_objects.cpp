// A store from someone else can hold any bytes under a correct hash.
#include "harness/run/layout.h"
#include "snapshots/snapshot.h"
#include "tests/fuzz/target.h"

void elsewise::fuzzing::try_input(std::string_view bytes) {
  static const TemporaryFolder folder;
  static Store store(folder.path() / "store.db", Store::Open::or_create);
  if (bytes.empty()) return;
  const Hash hash = store.put(bytes.substr(1), {store.put("\"text\"")});
  Run run;
  std::map<int, Step> steps;
  if (bytes[0] % 3 == 0) unpack_steps(store, hash, steps);
  if (bytes[0] % 3 == 1) unpack_header(store, hash, run);
  if (bytes[0] % 3 == 2) list_snapshot(store, hash);
}
