// Looking into the SQLite databases of stored snapshots. Values come as JSON: a number, a string, null, or
// for a blob a string such as "x'00ff'".
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "snapshots/store.h"
#include "support/json.h"

namespace elsewise {

/// Each side is an object by column, with long values cut short, or null where the row is absent.
struct RowChange {
  Json before;
  Json after;
};

struct TableChange {
  std::string table;
  bool schema_changed = false;  // also when the table was made or dropped
  std::int64_t added = 0;
  std::int64_t removed = 0;
  std::int64_t changed = 0;
  std::vector<RowChange> examples;
};

/// The tables that differ, by name. Rows are matched by primary key, else by row id. A snapshot with no
/// database at `path` counts as having an empty one. Throws for a database that cannot be read.
std::vector<TableChange> diff_databases(Store& store, const Hash& before, const Hash& after,
                                        const fs::path& path, std::size_t examples_per_table = 10);

struct QueryResult {
  std::vector<std::string> columns;
  std::vector<std::vector<Json>> rows;
};

/// Runs one statement that only reads. One that runs for seconds or gives over 100,000 rows is refused.
QueryResult query_database(Store& store, const Hash& snapshot, const fs::path& path, const std::string& sql);

}  // namespace elsewise
