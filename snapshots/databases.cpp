#include "snapshots/databases.h"

#include <fmt/format.h>

#include <set>
#include <unordered_map>

#include "snapshots/content.h"
#include "snapshots/database_image.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr std::size_t example_width = 200;
constexpr std::size_t max_result_rows = 100'000;
constexpr int max_result_bytes = 256 << 20;
constexpr int max_instructions = 500'000'000;

std::optional<std::string> database_at(Store& store, const Hash& snapshot, const fs::path& path) {
  const std::optional<Entry> entry = find_entry(store, snapshot, path);
  // To SQLite, an empty file is a database with no tables yet.
  if (entry && (entry->kind == FileKind::database || (entry->kind == FileKind::file && entry->size == 0)))
    return get_content(store, *entry);
  return std::nullopt;
}

Json value_of(const sqlite::Rows& row, int column) {
  switch (sqlite3_column_type(row.handle(), column)) {
    case SQLITE_INTEGER:
      return row.integer(column);
    case SQLITE_FLOAT:
      return sqlite3_column_double(row.handle(), column);
    case SQLITE_TEXT:
      return row.text(column);
    case SQLITE_BLOB: {
      const std::string_view bytes = row.bytes(column);
      return fmt::format("x'{:02x}'", fmt::join(std::vector<std::uint8_t>(bytes.begin(), bytes.end()), ""));
    }
    default:
      return nullptr;
  }
}

/// One version of a table, which may be absent.
class Table {
 public:
  Table(DatabaseImage& image, const std::string& name) : image_(image), name_(name) {
    auto made_by = image.db().query("SELECT sql FROM sqlite_schema WHERE type = 'table' AND name = ?", name);
    if (made_by.next()) schema = made_by.text(0);
    auto key = image.db().query("SELECT cid + 1 FROM pragma_table_xinfo(?) WHERE pk > 0 ORDER BY pk", name);
    while (key.next()) key_columns_.push_back(static_cast<int>(key.integer(0)));
  }

  /// Calls `visit` with each row's key and the row.
  void scan(const std::function<void(const std::string&, const sqlite::Rows&)>& visit) {
    if (schema.empty()) return;
    for (auto row = image_.db().query(image_.scan_of(name_)); row.next();) {
      std::string key;
      bool needs_row_id = key_columns_.empty();
      for (const int column : key_columns_) {
        needs_row_id |= sqlite3_column_type(row.handle(), column) == SQLITE_NULL;
        key += row_bytes(row, column, column + 1);
      }
      visit(needs_row_id ? row_bytes(row, 0, 1) : key, row);
    }
  }

  std::string schema;

 private:
  DatabaseImage& image_;
  std::string name_;
  std::vector<int> key_columns_;
};

std::uint64_t digest_of(const sqlite::Rows& row) {
  return sha256(row_bytes(row, 1, sqlite3_column_count(row.handle()))).prefix();
}

Json example_of(const sqlite::Rows& row) {
  Json example = Json::object();
  for (int column = 1; column < sqlite3_column_count(row.handle()); ++column) {
    Json& value = example[sqlite3_column_name(row.handle(), column)] = value_of(row, column);
    if (value.is_string() && value.get_ref<std::string&>().size() > example_width)
      value = excerpt(value.get_ref<std::string&>(), example_width);
  }
  return example;
}

TableChange diff_table(const std::string& name, Table before, Table after, std::size_t most_examples) {
  TableChange change{.table = name, .schema_changed = before.schema != after.schema};
  std::unordered_map<std::string, std::uint64_t> unmatched;
  before.scan([&](const std::string& key, const sqlite::Rows& row) { unmatched[key] = digest_of(row); });

  std::map<std::string, std::size_t> example_for;
  after.scan([&](const std::string& key, const sqlite::Rows& row) {
    const auto old = unmatched.extract(key);
    if (old && old.mapped() == digest_of(row)) return;
    ++(old ? change.changed : change.added);
    if (change.examples.size() == most_examples) return;
    example_for[key] = change.examples.size();
    change.examples.push_back({.after = example_of(row)});
  });
  change.removed = std::ssize(unmatched);

  if (change.changed + change.removed == 0) return change;
  before.scan([&](const std::string& key, const sqlite::Rows& row) {
    if (example_for.contains(key)) change.examples[example_for[key]].before = example_of(row);
    if (unmatched.contains(key) && change.examples.size() < most_examples)
      change.examples.push_back({.before = example_of(row)});
  });
  return change;
}

/// Keeps a query from reaching other files, and from running without end.
void confine(sqlite3* db) {
  sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_limit(db, SQLITE_LIMIT_LENGTH, max_result_bytes);
  sqlite3_progress_handler(db, max_instructions, [](void*) { return 1; }, nullptr);
}

/// Whether there is more than blanks and comments after the first statement.
bool has_second_statement(sqlite3* db, const char* sql) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(db, sql, -1, &statement, &sql) != SQLITE_OK) return false;
  sqlite3_finalize(statement);
  const bool more = sqlite3_prepare_v2(db, sql, -1, &statement, nullptr) != SQLITE_OK || statement != nullptr;
  sqlite3_finalize(statement);
  return more;
}

}  // namespace

std::vector<TableChange> diff_databases(Store& store, const Hash& before, const Hash& after,
                                        const fs::path& path, std::size_t examples_per_table) {
  DatabaseImage earlier(database_at(store, before, path).value_or(""), path);
  DatabaseImage later(database_at(store, after, path).value_or(""), path);
  std::set<std::string> names;
  for (DatabaseImage* image : {&earlier, &later}) {
    for (std::string& name : image->tables()) names.insert(std::move(name));
  }
  std::vector<TableChange> changes;
  for (const std::string& name : names) {
    TableChange change = diff_table(name, {earlier, name}, {later, name}, examples_per_table);
    if (change.schema_changed || change.added + change.removed + change.changed > 0)
      changes.push_back(std::move(change));
  }
  return changes;
}

QueryResult query_database(Store& store, const Hash& snapshot, const fs::path& path, const std::string& sql) {
  std::optional<std::string> bytes = database_at(store, snapshot, path);
  if (!bytes) throw bad_input("the workspace has no SQLite database at " + path.string());
  DatabaseImage image(std::move(*bytes), "the query on " + path.string());
  confine(image.db().handle());
  auto row = image.db().query(sql);
  const int columns = sqlite3_column_count(row.handle());
  if (columns == 0 || sqlite3_stmt_readonly(row.handle()) == 0 ||
      has_second_statement(image.db().handle(), sql.c_str()))
    throw bad_input("the query on " + path.string() +
                    " must be one statement that only reads, such as a SELECT");

  QueryResult result;
  for (int column = 0; column < columns; ++column)
    result.columns.emplace_back(sqlite3_column_name(row.handle(), column));
  for (std::int64_t size = 0; row.next();) {
    std::vector<Json>& values = result.rows.emplace_back();
    for (int column = 0; column < columns; ++column) {
      values.push_back(value_of(row, column));
      size += std::ssize(row.bytes(column)) + static_cast<std::int64_t>(sizeof(Json));
    }
    if (result.rows.size() > max_result_rows || size > max_result_bytes)
      throw refusal("the query on " + path.string() + " gives too much", "Count the rows, or add a LIMIT.");
  }
  return result;
}

}  // namespace elsewise
