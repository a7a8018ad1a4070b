#include "snapshots/batch.h"

#include <fmt/format.h>

#include <utility>

#include "snapshots/packing.h"
#include "snapshots/store_file.h"

namespace elsewise {
namespace {

constexpr std::size_t commit_bytes = 4 << 20;

}  // namespace

Hash Batch::put(std::string_view bytes, const std::vector<Hash>& needs) {
  if (bytes.size() > max_object_bytes) {
    throw refusal(fmt::format("cannot store {} MB in one piece; the limit is {} MB", bytes.size() >> 20,
                              max_object_bytes >> 20));
  }
  std::string packed_needs = pack_needs(needs);
  const Hash hash = object_hash(packed_needs, bytes);
  if (store_ == nullptr || store_->contains(hash)) return hash;
  waiting_bytes_ += sizeof(Row) + packed_needs.size() + bytes.size();
  waiting_.push_back({hash, std::ssize(bytes), std::move(packed_needs), std::string(bytes)});
  if (waiting_bytes_ >= commit_bytes) {
    const Rows ready = compressing_.valid() ? compressing_.get() : Rows();
    compressing_ = std::async(std::launch::async, compressed, take_waiting());
    insert(ready);
  }
  return hash;
}

void Batch::commit() {
  const Rows last = compressed(take_waiting());
  if (compressing_.valid()) insert(compressing_.get());
  insert(last);
}

Batch::Rows Batch::compressed(Rows rows) {
  for (Row& row : rows) row.body = pack_body(row.body);
  return rows;
}

Batch::Rows Batch::take_waiting() {
  waiting_bytes_ = 0;
  return std::exchange(waiting_, {});
}

void Batch::insert(const Rows& rows) {
  const auto insert_each = [&] {
    for (const Row& row : rows) {
      Tables(*store_)->run("INSERT OR IGNORE INTO objects VALUES (?, ?, ?, ?)",
                           sqlite::Blob{key_of(row.hash)}, row.size, sqlite::Blob{row.needs},
                           sqlite::Blob{row.body});
    }
  };
  if (rows.size() <= 1) return insert_each();
  store_->transaction(insert_each);
}

}  // namespace elsewise
