#include "snapshots/store_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace elsewise {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t application_id = 0x456c7365;  // "Else"
constexpr std::int64_t format_version = 1;

constexpr const char* schema = R"(
CREATE TABLE objects (key BLOB NOT NULL UNIQUE, size INTEGER NOT NULL, needs BLOB NOT NULL,
                      body BLOB NOT NULL);
CREATE TABLE records (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
                      name TEXT, parent TEXT, key TEXT, created_ms INTEGER NOT NULL,
                      summary TEXT NOT NULL, checksum INTEGER NOT NULL);
CREATE INDEX records_by_kind ON records (kind, created_ms);
CREATE INDEX records_by_name ON records (name) WHERE name IS NOT NULL;
CREATE INDEX records_by_parent ON records (parent) WHERE parent IS NOT NULL;
CREATE INDEX records_by_key ON records (key) WHERE key IS NOT NULL;
CREATE TABLE parts (record INTEGER, slot INTEGER, hash BLOB NOT NULL, checksum INTEGER NOT NULL,
                    PRIMARY KEY (record, slot)) WITHOUT ROWID;
)";

Error no_store(const fs::path& path) {
  return bad_input("there is no store at " + path.string(),
                   "Record a run first, or name the store with --store.");
}

Error not_a_store(const fs::path& path) {
  return bad_input(path.string() + " is not an Elsewise store", "Name the store's file with --store.");
}

void make_private_folder(const fs::path& folder) {
  if (fs::exists(folder)) return;
  std::error_code reported_by_mkdir;
  fs::create_directories(folder.parent_path(), reported_by_mkdir);
  if (::mkdir(folder.c_str(), 0700) == 0) return write_file(folder / ".gitignore", "*\n");
  if (errno != EEXIST) throw system_error("make " + folder.string());
}

/// SQLite gives its side files the permissions of this one.
void make_private_file(const fs::path& path) {
  make_private_folder(path.parent_path());
  // Closing a descriptor would drop the locks that other threads hold on the file; mknod opens none.
  if (::mknod(path.c_str(), S_IFREG | 0600, 0) != 0 && errno != EEXIST)
    throw system_error("make " + path.string());
  if (fs::is_regular_file(path) && fs::is_empty(path)) ::chmod(path.c_str(), 0600);
}

bool is_writable(const fs::path& path) {
  return (fs::status(path).permissions() & fs::perms::owner_write) != fs::perms::none &&
         ::access(path.c_str(), W_OK) == 0 && ::access(path.parent_path().c_str(), W_OK) == 0;
}

std::unique_ptr<sqlite::Connection> connect(const fs::path& path, Store::Open mode) {
  sqlite::ConnectionOptions options{.label = "the store " + path.string(),
                                    .patience = mode == Store::Open::alone ? 2s : 600s};
  if (is_writable(path)) return std::make_unique<sqlite::Connection>(path, options);
  options.flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI;
  const bool stands_alone = !fs::exists(path.string() + "-wal");
  return std::make_unique<sqlite::Connection>(
      stands_alone ? sqlite::immutable_uri(path.string()) : path.string(), options);
}

/// Whether the database has no tables yet. It is the first read, and so the one that meets a foreign file.
bool is_blank(sqlite::Connection& db, const fs::path& path) {
  try {
    return db.integer("PRAGMA schema_version") == 0;
  } catch (const Error&) {
    if (sqlite3_errcode(db.handle()) == SQLITE_NOTADB) throw not_a_store(path);
    throw;
  }
}

void create_tables(sqlite::Connection& db, const fs::path& path) {
  // There is nothing to lose yet, and the change of mode is one that SQLite does not wait for by itself.
  db.run_script("PRAGMA synchronous = OFF");
  for (int attempt = 0;
       sqlite3_exec(db.handle(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr) != SQLITE_OK;) {
    if (sqlite3_errcode(db.handle()) != SQLITE_BUSY || !db.wait(attempt++)) throw db.error();
  }
  db.run("BEGIN IMMEDIATE");
  if (is_blank(db, path)) {
    db.run_script(fmt::format("{} PRAGMA application_id = {}; PRAGMA user_version = {};", schema,
                              application_id, format_version));
  }
  db.run("COMMIT");
}

void check_format(sqlite::Connection& db, const fs::path& path) {
  if (db.integer("PRAGMA application_id") != application_id) throw not_a_store(path);
  const std::int64_t version = db.integer("PRAGMA user_version");
  if (version == format_version) return;
  throw bad_input(fmt::format("the store {} has format {}, and this Elsewise reads format {}", path.string(),
                              version, format_version),
                  "Use a newer Elsewise.");
}

}  // namespace

std::vector<std::string> structural_problems(const Tables& tables) {
  std::vector<std::string> problems;
  for (auto rows = tables->query("PRAGMA integrity_check"); rows.next();) {
    if (rows.bytes(0) != "ok") problems.push_back(rows.text(0));
  }
  return problems;
}

std::unique_ptr<sqlite::Connection> open_store_file(const fs::path& path, Store::Open mode) {
  if (mode == Store::Open::or_create && (!fs::exists(path) || fs::is_empty(path))) make_private_file(path);
  if (!fs::exists(path)) throw no_store(path);
  // SQLite would take a file of one byte for an empty database.
  if (!fs::is_regular_file(path) || fs::file_size(path) == 1) throw not_a_store(path);

  auto db = connect(fs::canonical(path), mode);
  sqlite3_db_config(db->handle(), SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  // Every open store holds a shared lock on the file, so an exclusive one proves that there is no other.
  if (mode == Store::Open::alone) db->run_script("PRAGMA locking_mode = EXCLUSIVE");
  if (is_blank(*db, path)) {
    if (mode != Store::Open::or_create) throw no_store(path);
    create_tables(*db, path);
  }
  check_format(*db, path);
  db->run_script(
      "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF; PRAGMA cache_size = -16384;"
      "PRAGMA wal_autocheckpoint = 8192; PRAGMA journal_size_limit = 67108864");
  return db;
}

}  // namespace elsewise
