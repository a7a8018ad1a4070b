#include <unordered_set>

#include "snapshots/maintenance.h"
#include "snapshots/packing.h"
#include "snapshots/store_file.h"

namespace elsewise {
namespace {

constexpr std::string_view remove_with_descendants = R"(
WITH RECURSIVE line(id) AS (SELECT ? UNION SELECT records.id FROM records JOIN line ON parent = line.id)
DELETE FROM records WHERE id IN line)";

constexpr std::string_view remove_trials = R"(
WITH RECURSIVE kept(id) AS (SELECT id FROM records WHERE kind != 'trial'
                            UNION SELECT parent FROM records JOIN kept USING (id) WHERE parent IS NOT NULL)
DELETE FROM records WHERE id NOT IN kept)";

Error too_damaged(const Store& store) {
  return refusal("the store " + store.path().string() + " is damaged, so nothing was removed",
                 "`elsewise verify` lists the damaged runs; name them all to `elsewise gc`.");
}

std::int64_t size_in_bytes(const Tables& tables) {
  return tables->integer("PRAGMA page_count") * tables->integer("PRAGMA page_size");
}

std::int64_t remove_records(const Tables& tables, const CollectOptions& options) {
  const std::int64_t before = tables->integer("SELECT count(*) FROM records");
  for (const std::string& id : options.remove) tables->run(remove_with_descendants, id);
  if (options.trials) tables->run(remove_trials);
  tables->run("DELETE FROM parts WHERE record NOT IN (SELECT number FROM records)");
  return before - tables->integer("SELECT count(*) FROM records");
}

/// Their row ids. Nothing if a needed object is missing, since then it is not known what else is needed.
std::optional<std::vector<std::int64_t>> unneeded_objects(const Tables& tables) {
  std::unordered_set<std::string> awaited;
  for (auto row = tables->query("SELECT hash FROM parts"); row.next();)
    awaited.emplace(key_of(hash_from(row.bytes(0))));
  std::vector<std::int64_t> unneeded;
  for (auto row = tables->query("SELECT rowid, key, needs FROM objects ORDER BY rowid DESC"); row.next();) {
    if (awaited.erase(row.text(1)) == 0) {
      unneeded.push_back(row.integer(0));
      continue;
    }
    for (const Hash& need : unpack_needs(row.bytes(2))) awaited.emplace(key_of(need));
  }
  if (!awaited.empty()) return std::nullopt;
  return unneeded;
}

}  // namespace

Collected collect(Store& store, const CollectOptions& options) {
  const Tables tables(store);
  if (auto mode = tables->query("PRAGMA locking_mode"); !mode.next() || mode.bytes(0) != "exclusive")
    throw std::logic_error("collect needs a store that was opened alone");
  if (!structural_problems(tables).empty()) {
    throw refusal("the file " + store.path().string() + " is damaged, so nothing was removed",
                  "Export the runs that can still be read, and start a new store.");
  }

  Collected collected{.bytes_before = size_in_bytes(tables)};
  store.transaction([&] {
    collected.records = remove_records(tables, options);
    const auto unneeded = unneeded_objects(tables);
    if (!unneeded) throw too_damaged(store);
    for (const std::int64_t row : *unneeded) tables->run("DELETE FROM objects WHERE rowid = ?", row);
    collected.objects = std::ssize(*unneeded);
  });
  // Rewriting the file keeps the order of the rows, and leaves no trace of what was removed.
  tables->run_script("VACUUM");
  collected.bytes_after = size_in_bytes(tables);
  return collected;
}

bool has_record(Store& store, const std::string& id) {
  return Tables(store)->query("SELECT 1 FROM records WHERE id = ?", id).next();
}

}  // namespace elsewise
