// How objects, records and parts become rows, and how damage to a row is noticed.
#pragma once

#include <optional>

#include "snapshots/sqlite.h"
#include "snapshots/store.h"

namespace elsewise {

/// The half of its hash that an object is filed under. Reading checks the whole.
std::string_view key_of(const Hash& hash);

std::string pack_needs(const std::vector<Hash>& needs);
std::vector<Hash> unpack_needs(std::string_view packed);
Hash object_hash(std::string_view packed_needs, std::string_view bytes);

/// One zstd frame, or the bytes themselves where that would be no shorter.
std::string pack_body(std::string_view bytes);
/// Nothing if the body does not give `size` bytes, or `size` is past the limit.
std::optional<std::string> unpack_body(std::string_view body, std::int64_t size);

inline constexpr std::string_view record_columns =
    "id, kind, name, parent, key, created_ms, summary, checksum";
/// Nothing if a row of `record_columns` does not match its checksum.
std::optional<Record> unpack_record(const sqlite::Rows& row);

std::int64_t checksum(const Record& record);
std::int64_t checksum(std::string_view record_id, std::int64_t slot, std::string_view hash);

}  // namespace elsewise
