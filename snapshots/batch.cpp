#include "snapshots/batch.h"

#include <fmt/format.h>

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
  waiting_.push_back({hash, std::ssize(bytes), std::move(packed_needs), pack_body(bytes)});
  waiting_bytes_ += sizeof(Row) + waiting_.back().needs.size() + bytes.size();
  if (waiting_bytes_ >= commit_bytes) commit();
  return hash;
}

void Batch::commit() {
  if (waiting_.empty()) return;
  const auto insert = [&] {
    const Tables tables(*store_);
    for (const Row& row : waiting_) {
      tables->run("INSERT OR IGNORE INTO objects VALUES (?, ?, ?, ?)", sqlite::Blob{key_of(row.hash)},
                  row.size, sqlite::Blob{row.needs}, sqlite::Blob{row.body});
    }
  };
  if (waiting_.size() == 1) {
    insert();
  } else {
    store_->transaction(insert);
  }
  waiting_.clear();
  waiting_bytes_ = 0;
}

}  // namespace elsewise
