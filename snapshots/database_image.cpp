#include "snapshots/database_image.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "snapshots/database_file.h"
#include "support/text.h"

namespace elsewise {
namespace {

using namespace std::chrono_literals;

bool same_rows(sqlite::Connection& one, sqlite::Connection& other, const std::string& sql) {
  auto left = one.query(sql);
  auto right = other.query(sql);
  const int columns = sqlite3_column_count(left.handle());
  while (left.next()) {
    if (!right.next() || row_bytes(left, 0, columns) != row_bytes(right, 0, columns)) return false;
  }
  return !right.next();
}

std::string_view after_header(std::string_view image) {
  return image.substr(std::min(image.size(), database_header_bytes));
}

}  // namespace

DatabaseImage::DatabaseImage(std::string bytes, std::string label)
    : bytes_(std::move(bytes)), db_(":memory:", {.label = std::move(label)}) {
  // These two bytes ask for a write-ahead log, which a database in memory cannot have.
  if (starts_like_database(bytes_)) bytes_[18] = bytes_[19] = 1;
  sqlite3_deserialize(db_.handle(), "main", reinterpret_cast<unsigned char*>(bytes_.data()),
                      std::ssize(bytes_), std::ssize(bytes_), SQLITE_DESERIALIZE_READONLY);
}

std::vector<std::string> DatabaseImage::tables() {
  std::vector<std::string> names;
  auto rows = db_.query("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0 ORDER BY name");
  while (rows.next()) names.push_back(rows.text(0));
  return names;
}

std::string DatabaseImage::scan_of(const std::string& table) {
  const bool has_row_id =
      sqlite3_table_column_metadata(db_.handle(), "main", table.c_str(), "_rowid_", nullptr, nullptr, nullptr,
                                    nullptr, nullptr) == SQLITE_OK;
  return fmt::format("SELECT {}, * FROM {} NOT INDEXED", has_row_id ? "_rowid_" : "NULL", quoted_name(table));
}

bool DatabaseImage::holds_the_same_as(DatabaseImage& other) {
  const auto agree = [&](const std::string& sql) { return same_rows(db_, other.db_, sql); };
  try {
    if (!agree("PRAGMA user_version") || !agree("PRAGMA application_id")) return false;
    if (after_header(bytes_) == after_header(other.bytes_)) return true;
    return agree("SELECT type, name, tbl_name, sql FROM sqlite_schema ORDER BY type, name") &&
           std::ranges::all_of(tables(), [&](const std::string& table) { return agree(scan_of(table)); });
  } catch (const Error&) {
    return false;  // damaged, or in need of an extension: only the bytes can be compared
  }
}

void DatabaseImage::copy_over(const fs::path& path) {
  const std::string name = path.filename();
  sqlite::Connection target(
      path, {.flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOFOLLOW, .label = name, .patience = 1s});
  sqlite3_exec(target.handle(), "PRAGMA synchronous = OFF", nullptr, nullptr, nullptr);
  sqlite3_backup* backup = sqlite3_backup_init(target.handle(), "main", db_.handle(), "main");
  const int result = backup == nullptr ? SQLITE_ERROR : sqlite3_backup_step(backup, -1);
  sqlite3_backup_finish(backup);
  if (result == SQLITE_DONE) return;
  throw refusal(
      fmt::format("cannot restore {} while the agent has it open: {}", name, sqlite3_errstr(result)),
      "Have the agent end its transactions between steps, or fork at another step.");
}

std::string row_bytes(const sqlite::Rows& row, int first, int last) {
  std::string bytes;
  const auto append = [&](std::int64_t number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  };
  for (int column = first; column < last; ++column) {
    const int type = sqlite3_column_type(row.handle(), column);
    bytes += static_cast<char>(type);
    if (type == SQLITE_INTEGER) append(row.integer(column));
    if (type == SQLITE_FLOAT)
      append(std::bit_cast<std::int64_t>(sqlite3_column_double(row.handle(), column)));
    if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
      append(std::ssize(row.bytes(column)));
      bytes += row.bytes(column);
    }
  }
  return bytes;
}

std::string quoted_name(std::string_view name) { return '"' + replace_all(name, "\"", "\"\"") + '"'; }

}  // namespace elsewise
