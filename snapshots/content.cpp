#include "snapshots/content.h"

#include <algorithm>
#include <functional>

#include "snapshots/disk.h"

namespace elsewise {
namespace {

constexpr std::size_t file_chunk_bytes = 64 << 10;
constexpr std::size_t database_chunk_bytes = 16 << 10;
constexpr std::size_t fan_out = 128;
constexpr int max_levels = 4;

// A long file passes through a window. Its last chunk stays for the next round, so that a credential
// lying across an edge is seen whole.
constexpr std::size_t window_bytes = 16 * file_chunk_bytes;
constexpr std::size_t advance_bytes = window_bytes - file_chunk_bytes;

void put_chunks(Batch& batch, std::string_view bytes, FileKind kind, std::vector<Hash>& chunks) {
  const std::size_t step = kind == FileKind::database ? database_chunk_bytes : file_chunk_bytes;
  for (std::size_t at = 0; at < bytes.size(); at += step) chunks.push_back(batch.put(bytes.substr(at, step)));
}

Hash put_tree(Batch& batch, const std::vector<Hash>& level) {
  if (level.empty()) return batch.put("");
  if (level.size() == 1) return level.front();
  std::vector<Hash> above;
  for (auto first = level.begin(); first != level.end();) {
    const auto last = first + std::min<std::ptrdiff_t>(fan_out, level.end() - first);
    above.push_back(batch.put("", {first, last}));
    first = last;
  }
  return put_tree(batch, above);
}

using Sink = std::function<void(std::string_view)>;

void visit_chunks(Store& store, const Hash& hash, int level, const Sink& sink) {
  const Object object = store.get(hash);
  if (level > max_levels || (level > 0 && object.bytes.empty() && object.needs.empty()))
    throw malformed_snapshot();
  sink(object.bytes);
  for (const Hash& need : object.needs) visit_chunks(store, need, level + 1, sink);
}

void read_chunks(Store& store, const Entry& entry, const Sink& sink) {
  std::uint64_t size = 0;
  visit_chunks(store, entry.content, 0, [&](std::string_view chunk) {
    size += chunk.size();
    if (size > entry.size) throw malformed_snapshot();
    sink(chunk);
  });
  if (size != entry.size) throw malformed_snapshot();
}

}  // namespace

void put_content(Batch& batch, std::string_view bytes, Entry& entry) {
  std::vector<Hash> chunks;
  put_chunks(batch, bytes, entry.kind, chunks);
  entry.content = put_tree(batch, chunks);
  entry.size = bytes.size();
}

void put_content(Batch& batch, int fd, const Secrets& secrets, Entry& entry) {
  std::vector<Hash> chunks;
  std::string window;
  std::uint64_t start = 0;
  for (;; start += advance_bytes) {
    const std::uint64_t wanted = std::min<std::uint64_t>(window_bytes, entry.size - start) - window.size();
    window += read_at(fd, start + window.size(), wanted);
    secrets.hide(window);
    if (window.size() < window_bytes) break;
    put_chunks(batch, std::string_view(window).substr(0, advance_bytes), entry.kind, chunks);
    window.erase(0, advance_bytes);
  }
  put_chunks(batch, window, entry.kind, chunks);
  entry.content = put_tree(batch, chunks);
  entry.size = start + window.size();
}

std::string get_content(Store& store, const Entry& entry) {
  std::string bytes;
  bytes.reserve(std::min<std::uint64_t>(entry.size, max_object_bytes));
  read_chunks(store, entry, [&](std::string_view chunk) { bytes += chunk; });
  return bytes;
}

bool write_content(Store& store, const Entry& entry, const Secrets& secrets, int fd) {
  std::string window;
  bool written = true;
  const auto write_first = [&](std::size_t count) {
    secrets.reveal(window);
    written = written && write_all(fd, std::string_view(window).substr(0, count));
    window.erase(0, count);
  };
  read_chunks(store, entry, [&](std::string_view chunk) {
    window += chunk;
    if (window.size() >= window_bytes) write_first(window.size() - file_chunk_bytes);
  });
  write_first(window.size());
  return written;
}

}  // namespace elsewise
