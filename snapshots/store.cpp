#include "snapshots/store.h"

#include <fmt/format.h>

#include "snapshots/batch.h"
#include "snapshots/packing.h"
#include "snapshots/store_file.h"

namespace elsewise {
namespace {

using sqlite::Blob;

Error damaged(const fs::path& store, const std::string& what) {
  return bad_input(fmt::format("the store {} is damaged: {}", store.string(), what),
                   "`elsewise verify` lists what is affected.");
}

/// The conditions of a query, and the values of their parameters.
struct Filter {
  std::string sql = "1";
  std::vector<std::string> values;

  void require(std::string_view column, const std::optional<std::string>& value) {
    if (!value) return;
    sql += fmt::format(" AND {} {}", column, value->empty() ? "IS NULL" : "= ?");
    if (!value->empty()) values.push_back(*value);
  }
};

Filter filter_for(const RecordQuery& query) {
  Filter filter;
  if (query.id_prefix) filter = {"id >= ? AND id < ?", {*query.id_prefix, *query.id_prefix + '\xff'}};
  filter.require("name", query.name);
  filter.require("parent", query.parent);
  filter.require("key", query.key);
  // Most records are of one kind, so a plus sign steers SQLite to any other index that applies.
  filter.require(filter.values.empty() ? "kind" : "+kind", query.kind);
  return filter;
}

void run_between(sqlite::Connection& db, const char* begin, const std::function<void()>& work,
                 const char* commit, const char* roll_back) {
  db.run(begin);
  try {
    work();
    db.run(commit);
  } catch (...) {
    // This fails only where SQLite has already rolled back, as it does on a full disk.
    sqlite3_exec(db.handle(), roll_back, nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace

Store::Store(const fs::path& path, Open mode) : state_(std::make_unique<State>()) {
  state_->path = fs::absolute(path);
  state_->db = open_store_file(state_->path, mode);
}

Store::~Store() = default;

const fs::path& Store::path() const { return state_->path; }

int Store::rollbacks() const { return state_->rollbacks; }

Hash Store::put(std::string_view bytes, const std::vector<Hash>& needs) {
  Batch batch(*this);
  const Hash hash = batch.put(bytes, needs);
  batch.commit();
  return hash;
}

Object Store::get(const Hash& hash) {
  const std::lock_guard lock(state_->mutex);
  auto row = state_->db->query("SELECT size, needs, body FROM objects WHERE key = ?", Blob{key_of(hash)});
  if (!row.next()) throw damaged(path(), fmt::format("object {:.16} is missing", hash.hex()));
  std::optional<std::string> bytes = unpack_body(row.bytes(2), row.integer(0));
  if (!bytes || object_hash(row.bytes(1), *bytes) != hash)
    throw damaged(path(), fmt::format("object {:.16} does not match its hash", hash.hex()));
  return {unpack_needs(row.bytes(1)), std::move(*bytes)};
}

bool Store::contains(const Hash& hash) {
  const std::lock_guard lock(state_->mutex);
  return state_->db->query("SELECT 1 FROM objects WHERE key = ?", Blob{key_of(hash)}).next();
}

void Store::save(const Record& record) {
  const std::lock_guard lock(state_->mutex);
  state_->db->run(
      "INSERT INTO records VALUES (NULL, ?, ?, nullif(?, ''), nullif(?, ''), nullif(?, ''), ?, ?, ?) "
      "ON CONFLICT (id) DO UPDATE SET (kind, name, parent, key, created_ms, summary, checksum) = "
      "(?2, excluded.name, excluded.parent, excluded.key, ?6, ?7, ?8)",
      record.id, record.kind, record.name, record.parent, record.key, record.created_ms, record.summary,
      checksum(record));
}

void Store::set_parts(std::string_view id, const Parts& parts) {
  transaction([&] {
    auto record = state_->db->query("SELECT number FROM records WHERE id = ?", id);
    if (!record.next()) throw bad_input(fmt::format("the store has no record {}", id));
    for (const auto& [slot, hash] : parts) {
      state_->db->run("INSERT OR REPLACE INTO parts VALUES (?, ?, ?, ?)", record.integer(0), slot,
                      Blob{bytes_of(hash)}, checksum(id, slot, bytes_of(hash)));
    }
  });
}

Parts Store::parts(std::string_view id) {
  const std::lock_guard lock(state_->mutex);
  auto rows = state_->db->query(
      "SELECT slot, hash, checksum FROM parts WHERE record = (SELECT number FROM records WHERE id = ?)", id);
  Parts parts;
  while (rows.next()) {
    if (checksum(id, rows.integer(0), rows.bytes(1)) != rows.integer(2))
      throw damaged(path(), fmt::format("a part of {} does not match its checksum", id));
    parts.emplace(rows.integer(0), hash_from(rows.bytes(1)));
  }
  return parts;
}

std::vector<Record> Store::find(const RecordQuery& query) {
  const Filter filter = filter_for(query);
  const std::lock_guard lock(state_->mutex);
  auto rows = state_->db->query(
      fmt::format("SELECT {} FROM records WHERE {} ORDER BY created_ms DESC, number DESC LIMIT ?",
                  record_columns, filter.sql));
  for (const std::string& value : filter.values) rows.bind(value);
  rows.bind(query.limit.value_or(-1));
  std::vector<Record> records;
  while (rows.next()) {
    std::optional<Record> record = unpack_record(rows);
    if (!record) throw damaged(path(), fmt::format("record {} does not match its checksum", rows.bytes(0)));
    records.push_back(std::move(*record));
  }
  return records;
}

void Store::reading(const std::function<void()>& work) {
  const std::lock_guard lock(state_->mutex);
  sqlite::Connection& db = *state_->db;
  if (sqlite3_get_autocommit(db.handle()) == 0) return work();
  run_between(db, "BEGIN", work, "COMMIT", "ROLLBACK");
}

void Store::transaction(const std::function<void()>& work) {
  const std::lock_guard lock(state_->mutex);
  sqlite::Connection& db = *state_->db;
  const bool nested = sqlite3_get_autocommit(db.handle()) == 0;
  try {
    nested ? run_between(db, "SAVEPOINT nested", work, "RELEASE nested", "ROLLBACK TO nested; RELEASE nested")
           : run_between(db, "BEGIN IMMEDIATE", work, "COMMIT", "ROLLBACK");
  } catch (...) {
    ++state_->rollbacks;
    throw;
  }
}

}  // namespace elsewise
