#include "snapshots/packing.h"

#include <fmt/format.h>
#include <zstd.h>

#include <memory>

namespace elsewise {
namespace {

std::int64_t short_digest(std::string_view text) { return static_cast<std::int32_t>(sha256(text).prefix()); }

}  // namespace

std::string_view key_of(const Hash& hash) { return bytes_of(hash).substr(0, 16); }

std::string pack_needs(const std::vector<Hash>& needs) {
  std::string packed;
  for (const Hash& need : needs) packed += bytes_of(need);
  return packed;
}

std::vector<Hash> unpack_needs(std::string_view packed) {
  std::vector<Hash> needs;
  for (std::size_t at = 0; at < packed.size(); at += sizeof(Hash))
    needs.push_back(hash_from(packed.substr(at)));
  return needs;
}

Hash object_hash(std::string_view packed_needs, std::string_view bytes) {
  return sha256_of_all({std::to_string(packed_needs.size()), ":", packed_needs, bytes});
}

std::string pack_body(std::string_view bytes) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  std::string body(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size =
      ZSTD_compressCCtx(context.get(), body.data(), body.size(), bytes.data(), bytes.size(), 1);
  if (ZSTD_isError(size) != 0 || size >= bytes.size()) return std::string(bytes);
  body.resize(size);
  return body;
}

std::optional<std::string> unpack_body(std::string_view body, std::int64_t size) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  const auto expected = static_cast<std::size_t>(size);
  if (expected > max_object_bytes) return std::nullopt;
  if (body.size() == expected) return std::string(body);
  std::string bytes(expected, '\0');
  if (ZSTD_decompressDCtx(context.get(), bytes.data(), expected, body.data(), body.size()) != expected)
    return std::nullopt;
  return bytes;
}

std::optional<Record> unpack_record(const sqlite::Rows& row) {
  Record record{row.text(0), row.text(1), row.text(2), row.text(3), row.text(4), row.integer(5), row.text(6)};
  if (checksum(record) != row.integer(7)) return std::nullopt;
  return record;
}

std::int64_t checksum(const Record& record) {
  return short_digest(fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}", record.id, record.kind, record.name,
                                  record.parent, record.key, record.created_ms, record.summary));
}

std::int64_t checksum(std::string_view record_id, std::int64_t slot, std::string_view hash) {
  return short_digest(fmt::format("{}\n{}\n", record_id, slot).append(hash));
}

}  // namespace elsewise
