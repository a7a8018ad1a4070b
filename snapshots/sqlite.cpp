#include "snapshots/sqlite.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "support/text.h"

namespace elsewise::sqlite {
namespace {

/// SQLite takes a null pointer for NULL, not for an empty value.
const char* never_null(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

}  // namespace

Rows::~Rows() { sqlite3_reset(statement_); }

void Rows::bind(std::int64_t value) { sqlite3_bind_int64(statement_, ++bound_, value); }

void Rows::bind(std::string_view text) {
  sqlite3_bind_text64(statement_, ++bound_, never_null(text), text.size(), SQLITE_STATIC, SQLITE_UTF8);
}

void Rows::bind(Blob blob) {
  sqlite3_bind_blob64(statement_, ++bound_, never_null(blob.bytes), blob.bytes.size(), SQLITE_STATIC);
}

bool Rows::next() {
  const int result = sqlite3_step(statement_);
  if (result != SQLITE_ROW && result != SQLITE_DONE) throw connection_.error();
  return result == SQLITE_ROW;
}

std::int64_t Rows::integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::string_view Rows::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

Connection::Connection(const std::string& name, ConnectionOptions options) : options_(std::move(options)) {
  sqlite3* opened = nullptr;
  const int result = sqlite3_open_v2(name.c_str(), &opened, options_.flags | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  if (result != SQLITE_OK) throw error();
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  const auto on_busy = [](void* self, int attempt) { return +static_cast<Connection*>(self)->wait(attempt); };
  sqlite3_busy_handler(opened, on_busy, this);
}

bool Connection::wait(int attempt) {
  // A commit takes microseconds, so SQLite's own handler, which sleeps up to 100 ms, would waste most waits.
  const auto now = std::chrono::steady_clock::now();
  if (attempt == 0) waiting_since_ = now;
  if (now - waiting_since_ >= options_.patience) return false;
  std::this_thread::sleep_for(std::chrono::microseconds(std::min(50 * (attempt + 1), 2000)));
  return true;
}

sqlite3_stmt* Connection::prepared(std::string_view sql) {
  if (const auto found = statements_.find(sql); found != statements_.end()) return found->second.get();
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(handle(), sql.data(), static_cast<int>(sql.size()), &statement, nullptr) !=
      SQLITE_OK)
    throw error();
  statements_.emplace(sql, Statement(statement, sqlite3_finalize));
  return statement;
}

std::int64_t Connection::integer(std::string_view sql) {
  Rows rows = query(sql);
  return rows.next() ? rows.integer(0) : 0;
}

void Connection::run_script(const std::string& sql) {
  if (sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) throw error();
}

Error Connection::error() const {
  const std::string& label = options_.label;
  const std::string cause = sqlite3_errmsg(handle());
  switch (sqlite3_errcode(handle())) {
    case SQLITE_BUSY:
      return refusal(label + " is in use by another process", "Try again when that has finished.");
    case SQLITE_FULL:
      return refusal("the disk is too full to write " + label, "Free some space; nothing stored is lost.");
    case SQLITE_IOERR:
      return refusal(fmt::format("cannot use {}: {}", label, std::strerror(sqlite3_system_errno(handle()))),
                     "Check the disk and its free space.");
    case SQLITE_INTERRUPT:
      return refusal(label + " takes too long");
    case SQLITE_CORRUPT:
      return bad_input(fmt::format("{} is damaged: {}", label, cause));
    default:
      return bad_input(fmt::format("{}: {}", label, cause));
  }
}

std::string immutable_uri(std::string_view path) {
  const std::string escaped = replace_all(replace_all(replace_all(path, "%", "%25"), "?", "%3f"), "#", "%23");
  return "file://" + escaped + "?immutable=1";
}

}  // namespace elsewise::sqlite
