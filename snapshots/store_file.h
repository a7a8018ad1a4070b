// Opening the store's file: making it, keeping it private, and telling it from other files.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "snapshots/sqlite.h"
#include "snapshots/store.h"

namespace elsewise {

struct Store::State {
  fs::path path;
  std::unique_ptr<sqlite::Connection> db;
  std::recursive_mutex mutex;
  std::atomic<int> rollbacks = 0;
};

/// A store's connection, for the code of this layer that works on whole tables. Other threads wait meanwhile.
class Tables {
 public:
  explicit Tables(Store& store) : lock_(store.state_->mutex), db_(*store.state_->db) {}
  sqlite::Connection* operator->() const { return &db_; }

 private:
  std::lock_guard<std::recursive_mutex> lock_;
  sqlite::Connection& db_;
};

/// What SQLite finds wrong with its own pages and indexes.
std::vector<std::string> structural_problems(const Tables& tables);

/// `path` is absolute.
std::unique_ptr<sqlite::Connection> open_store_file(const fs::path& path, Store::Open mode);

}  // namespace elsewise
