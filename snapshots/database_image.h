// A database held in memory as the bytes of its file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "snapshots/sqlite.h"
#include "support/files.h"

namespace elsewise {

/// A read-only connection to the bytes.
class DatabaseImage {
 public:
  DatabaseImage(std::string bytes, std::string label);

  sqlite::Connection& db() { return db_; }
  /// The tables that have rows of their own, which virtual ones do not, by name.
  std::vector<std::string> tables();
  /// The query for all of a table, in the order of its key. The row id comes first, or NULL if it has none.
  std::string scan_of(const std::string& table);

  /// Whether the schemas, rows and row ids agree, wherever they lie in the pages.
  bool holds_the_same_as(DatabaseImage& other);
  /// Overwrites a database in one transaction, which its open connections see as any other.
  void copy_over(const fs::path& path);

 private:
  std::string bytes_;
  sqlite::Connection db_;
};

/// The columns from `first` to before `last` with their types, as bytes that are equal only for equal values.
std::string row_bytes(const sqlite::Rows& row, int first, int last);
std::string quoted_name(std::string_view name);

}  // namespace elsewise
