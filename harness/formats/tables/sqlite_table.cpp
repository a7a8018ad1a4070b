#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <memory>

#include "harness/formats/tables/readers.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

/// SQLite's own text for a real number drops its last digits.
std::string cell_text(sqlite3_stmt* statement, int column) {
  if (sqlite3_column_type(statement, column) == SQLITE_FLOAT) {
    return fmt::format("{}", sqlite3_column_double(statement, column));
  }
  const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
  return text == nullptr ? "" : text;
}

Sheet query(sqlite3* database, const std::string& sql) {
  sqlite3_stmt* statement = nullptr;
  int status = sqlite3_prepare_v2(database, sql.c_str(), -1, &statement, nullptr);
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> owner(statement, sqlite3_finalize);
  Sheet sheet;
  const int width = sqlite3_column_count(statement);
  for (int i = 0; i < width; ++i) sheet.columns.emplace_back(sqlite3_column_name(statement, i));
  while (statement != nullptr && (status = sqlite3_step(statement)) == SQLITE_ROW) {
    for (int i = 0; i < width; ++i) sheet.columns[i].add(cell_text(statement, i));
  }
  if (status != SQLITE_DONE)
    throw bad_input(fmt::format("cannot read the database: {}", sqlite3_errmsg(database)));
  return sheet;
}

}  // namespace

Sheet read_sqlite(const std::string& path, std::string table) {
  sqlite3* database = nullptr;
  sqlite3_open_v2(path.c_str(), &database, SQLITE_OPEN_READONLY, nullptr);
  const std::unique_ptr<sqlite3, decltype(&sqlite3_close)> owner(database, sqlite3_close);
  sqlite3_busy_timeout(database, 5000);

  std::vector<std::string> names;
  query(database,
        "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'")
      .columns[0]
      .all([&](std::string_view name) { return names.emplace_back(name), true; });
  if (table.empty() && names.size() == 1) table = names[0];
  if (table.empty()) {
    throw bad_input(fmt::format("'{}' has {}", path, counted(names.size(), "table")),
                    fmt::format("Name one with --table: {}.", fmt::join(names, ", ")));
  }
  if (std::ranges::count(names, table) == 0) {
    throw bad_input(fmt::format("'{}' has no table '{}'", path, table), suggest(table, names));
  }
  return query(database, fmt::format("SELECT * FROM \"{}\"", replace_all(table, "\"", "\"\"")));
}

}  // namespace elsewise
