#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "tests/snapshots/scene.h"

namespace elsewise::testing {

/// Set ELSEWISE_THOROUGH for a thousand kills, and a flip of every byte.
inline bool is_thorough() { return std::getenv("ELSEWISE_THOROUGH") != nullptr; }

/// Two objects of the step's own, and one that all steps share.
inline void add_step(Store& store, const std::string& id, int slot, std::size_t size = 200) {
  const Hash message = store.put(noise(size, sha256(id).prefix() + slot));
  const std::string text = fmt::format("step {} of {:-<100}", slot, id);
  store.set_parts(id, {{slot, store.put(text, {message, store.put("shared")})}});
}

inline void add_record(Store& store, const std::string& id, const std::string& kind = "recording",
                       const std::string& parent = "") {
  store.save({id, kind, "name of " + id, parent, "key of " + id, 1'700'000'000'000, "{}"});
  add_step(store, id, 0);
}

inline std::string with_needs(Store& store, const Hash& hash) {
  Object object = store.get(hash);
  for (const Hash& need : object.needs) object.bytes += with_needs(store, need);
  return object.bytes;
}

/// A digest of all that can be read of each record, through every index.
using Contents = std::map<std::string, Hash>;
inline Contents contents_of(Store& store) {
  Contents contents;
  for (const Record& record : store.find({})) {
    std::string all = fmt::format("{} {} {} {} {} {}", record.kind, record.name, record.parent, record.key,
                                  record.created_ms, record.summary);
    for (const RecordQuery& query : {RecordQuery{.id_prefix = record.id}, RecordQuery{.kind = record.kind},
                                     RecordQuery{.name = record.name}, RecordQuery{.parent = record.parent},
                                     RecordQuery{.key = record.key}})
      all += std::to_string(std::ranges::count(store.find(query), record));
    for (const auto& [slot, hash] : store.parts(record.id))
      all += std::to_string(slot) + with_needs(store, hash);
    contents[record.id] = sha256(all);
  }
  return contents;
}

}  // namespace elsewise::testing
