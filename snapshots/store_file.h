// Opening the store's file: making it, keeping it private, and telling it from other files.
#pragma once

#include <memory>
#include <mutex>

#include "snapshots/sqlite.h"
#include "snapshots/store.h"

namespace elsewise {

struct Store::State {
  fs::path path;
  std::unique_ptr<sqlite::Connection> db;
  std::recursive_mutex mutex;
};

/// `path` is absolute.
std::unique_ptr<sqlite::Connection> open_store_file(const fs::path& path, Store::Open mode);

}  // namespace elsewise
