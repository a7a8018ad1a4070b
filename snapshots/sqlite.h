// The little of SQLite's interface that this layer uses, with ownership and errors taken care of.
#pragma once

#include <sqlite3.h>

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "support/error.h"

namespace elsewise::sqlite {

struct Blob {
  std::string_view bytes;
};

class Connection;

/// One use of a prepared statement. What is bound must outlive it, and a column lasts until the next row.
class Rows {
 public:
  template <class... Values>
  Rows(Connection& connection, sqlite3_stmt* statement, const Values&... values)
      : connection_(connection), statement_(statement) {
    (bind(values), ...);
  }
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  ~Rows();

  /// Each call binds the next parameter.
  void bind(std::int64_t value);
  void bind(std::string_view text);
  void bind(Blob blob);

  bool next();
  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] std::string_view bytes(int column) const;
  [[nodiscard]] std::string text(int column) const { return std::string(bytes(column)); }
  [[nodiscard]] sqlite3_stmt* handle() const { return statement_; }

 private:
  Connection& connection_;
  sqlite3_stmt* statement_;
  int bound_ = 0;
};

struct ConnectionOptions {
  int flags = SQLITE_OPEN_READWRITE;
  std::string label;                     // what errors call the database
  std::chrono::milliseconds patience{};  // how long to wait for another connection's lock
};

/// For one thread at a time. The file may be someone else's, so its triggers never run.
class Connection {
 public:
  Connection(const std::string& name, ConnectionOptions options);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  /// The statement is prepared once, so it must not be in use twice at a time.
  template <class... Values>
  Rows query(std::string_view sql, const Values&... values) {
    return {*this, prepared(sql), values...};
  }
  template <class... Values>
  void run(std::string_view sql, const Values&... values) {
    query(sql, values...).next();
  }
  /// The first column of the first row.
  std::int64_t integer(std::string_view sql);
  void run_script(const std::string& sql);

  /// Waits a little, or says that patience has run out. `attempt` counts from 0.
  bool wait(int attempt);
  /// What the last call that failed means for the user.
  [[nodiscard]] Error error() const;
  [[nodiscard]] sqlite3* handle() const { return handle_.get(); }

 private:
  sqlite3_stmt* prepared(std::string_view sql);

  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;
  ConnectionOptions options_;
  std::chrono::steady_clock::time_point waiting_since_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> handle_{nullptr, sqlite3_close};
  std::map<std::string, Statement, std::less<>> statements_;
};

/// The name that opens a file for reading without locks and without making files beside it.
std::string immutable_uri(std::string_view path);

}  // namespace elsewise::sqlite
