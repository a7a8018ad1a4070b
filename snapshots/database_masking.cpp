// A row too long for its page goes on in a chain of overflow pages, and a credential may lie across any of
// the joints. Each joint is therefore put together, masked, and taken apart again.
#include <algorithm>
#include <functional>
#include <vector>

#include "snapshots/database_file.h"

namespace elsewise {
namespace {

/// A stretch of a row that ends at `end`, and the overflow page on which the row goes on.
struct Joint {
  std::size_t end;
  std::size_t length;
  std::size_t next_page;
};

constexpr int index_interior = 2;
constexpr int index_leaf = 10;
constexpr int table_leaf = 13;

std::uint64_t take_varint(std::string_view bytes, std::size_t& at) {
  std::uint64_t number = 0;
  for (int i = 0; i < 9; ++i) {
    const std::uint32_t byte = big_endian(bytes, at++, 1);
    number = number << 7 | (byte & 0x7f);
    if (byte < 0x80) break;
  }
  return number;
}

/// How much of a row stays in its cell.
std::size_t local_bytes(std::uint64_t payload, std::size_t usable, int type) {
  const std::size_t most = type == table_leaf ? usable - 35 : ((usable - 12) * 64 / 255) - 23;
  const std::size_t least = ((usable - 12) * 32 / 255) - 23;
  if (payload <= most) return payload;
  const std::size_t fitted = least + ((payload - least) % (usable - 4));
  return fitted <= most ? fitted : least;
}

void add_joints(std::string_view image, std::size_t start, std::size_t usable, std::vector<Joint>& joints) {
  const std::string_view page = image.substr(start, usable);
  const std::size_t header = start == 0 ? database_header_bytes : 0;
  const int type = static_cast<unsigned char>(page[header]);
  // An overflow page opens with the number of the next, and no database here has 2^24 pages.
  if (type == 0) return joints.push_back({start + usable, usable - 4, big_endian(page, 0)});
  if (type != index_interior && type != index_leaf && type != table_leaf) return;

  const bool interior = type == index_interior;
  const std::size_t cells = std::min<std::size_t>(big_endian(page, header + 3, 2), usable / 4);
  for (std::size_t cell = 0; cell < cells; ++cell) {
    std::size_t at = big_endian(page, header + (interior ? 12 : 8) + (2 * cell), 2) + (interior ? 4 : 0);
    const std::uint64_t payload = take_varint(page, at);
    if (type == table_leaf) take_varint(page, at);
    const std::size_t local = local_bytes(payload, usable, type);
    if (local < payload) joints.push_back({start + at + local, local, big_endian(page, at + local)});
  }
}

void rewrite(std::string& image, const std::function<void(std::string&)>& change) {
  change(image);
  const std::size_t page_size = page_size_of(image);
  if (page_size == 0) return;
  const std::size_t usable = page_size - big_endian(image, 20, 1);
  const std::size_t pages = image.size() / page_size;
  std::vector<Joint> joints;
  for (std::size_t page = 0; page < pages; ++page) {
    joints.clear();
    add_joints(image, page * page_size, usable, joints);
    for (const auto& [end, length, next_page] : joints) {
      if (next_page < 2 || next_page > pages) continue;
      const std::size_t rest = ((next_page - 1) * page_size) + 4;
      std::string joined = image.substr(end - length, length).append(image, rest, usable - 4);
      change(joined);
      image.replace(end - length, length, joined, 0, length);
      image.replace(rest, usable - 4, joined, length);
    }
  }
}

}  // namespace

void hide_in_database(const Secrets& secrets, std::string& image) {
  rewrite(image, [&](std::string& bytes) { secrets.hide(bytes); });
}

void reveal_in_database(const Secrets& secrets, std::string& image) {
  rewrite(image, [&](std::string& bytes) { secrets.reveal(bytes); });
}

}  // namespace elsewise
