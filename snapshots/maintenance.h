// Copying, checking and shrinking stores. None of it knows what an object means. An object is always stored
// after those it needs, and a record after its objects, so a kill at any moment leaves a sound store, and one
// pass over the objects, forwards or backwards, can follow every need.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "snapshots/store.h"

namespace elsewise {

struct Copied {
  std::int64_t records = 0;
  std::int64_t objects = 0;
  std::int64_t already_there = 0;  // records

  Copied& operator+=(const Copied& more);
};

/// Copies these records with their ancestors and all they need, checking every object. Where both stores have
/// a record, the one with more parts went on for longer and is taken; otherwise `to` keeps its own.
Copied copy_records(Store& from, Store& to, const std::vector<std::string>& ids);
/// Copies every record. Doing it again changes nothing.
Copied merge(Store& from, Store& to);

struct Verified {
  std::int64_t records = 0;
  std::int64_t objects = 0;
  std::vector<std::string> problems;         // the first hundred; none if the store is sound
  std::vector<std::string> damaged_records;  // the ids of those that cannot be read in full
};

/// Reads everything and checks it against its hash or checksum. Others may write meanwhile.
Verified verify(Store& store);

struct CollectOptions {
  std::vector<std::string> remove;  // ids; their descendants go too
  bool trials = false;              // all but those that another kind of record descends from
};

struct Collected {
  std::int64_t records = 0;
  std::int64_t objects = 0;
  std::int64_t bytes_before = 0;
  std::int64_t bytes_after = 0;
};

/// Removes records, then the objects that no record needs, and shrinks the file. The store must have been
/// opened `alone`, since another user may be about to name an object that nothing names yet.
Collected collect(Store& store, const CollectOptions& options);

/// True also of a record that is damaged.
bool has_record(Store& store, const std::string& id);

}  // namespace elsewise
