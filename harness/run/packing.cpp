#include "harness/run/packing.h"

#include "support/error.h"
#include "support/json_span.h"

namespace elsewise {
namespace {

constexpr std::size_t max_unpacked_bytes = std::size_t{1} << 30;

Error damaged() { return bad_input("a stored run is damaged", "Run 'elsewise verify'."); }

}  // namespace

void Packer::varint(std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) packed_.bytes += static_cast<char>(value | 0x80);
  packed_.bytes += static_cast<char>(value);
}

std::size_t Packer::need(const Hash& hash) {
  const auto [place, is_new] = places_.try_emplace(hash, packed_.needs.size());
  if (is_new) packed_.needs.push_back(hash);
  return place->second;
}

void Packer::object(const Hash& hash) { varint(need(hash)); }

void Packer::inline_piece(std::string_view bytes) {
  varint(bytes.size() * 2);
  packed_.bytes += bytes;
}

void Packer::lifted_piece(std::string_view bytes) { varint((need(store_.put(bytes)) * 2) + 1); }

void Packer::text(std::string_view text) {
  text.size() < min_lifted_bytes_ ? inline_piece(text) : lifted_piece(json_quote(text));
}

void Packer::block(std::string_view bytes) {
  bytes.size() < min_lifted_bytes_ ? inline_piece(bytes) : lifted_piece(bytes);
}

void Packer::wire(std::string_view bytes) {
  for (std::size_t open = 0; (open = bytes.find('"', open)) != std::string_view::npos;) {
    const std::size_t end = json_string_end(bytes, open);
    if (end == std::string_view::npos) break;
    if (end - open < min_lifted_bytes_) {
      open = end;
      continue;
    }
    if (open > 0) inline_piece(bytes.substr(0, open));
    lifted_piece(bytes.substr(open, end - open));
    bytes.remove_prefix(end);
    open = 0;
  }
  if (!bytes.empty()) inline_piece(bytes);
  inline_piece({});
}

std::uint64_t Unpacker::varint() {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(rest_.front());
    rest_.remove_prefix(1);
    value |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  throw damaged();
}

const Hash& Unpacker::needed(std::uint64_t index) const {
  if (index >= packed_.needs.size()) throw damaged();
  return packed_.needs[index];
}

std::pair<std::string_view, bool> Unpacker::piece() {
  const std::uint64_t tag = varint();
  if (tag % 2 == 1) {
    const auto [known, is_new] = lifted_.try_emplace(tag);
    if (is_new) known->second = store_.get(needed(tag / 2)).bytes;
    return {known->second, true};
  }
  if (tag / 2 > rest_.size()) throw damaged();
  const std::string_view bytes = rest_.substr(0, tag / 2);
  rest_.remove_prefix(bytes.size());
  return {bytes, false};
}

void Unpacker::text(std::string& text) {
  const auto [bytes, lifted] = piece();
  text = lifted ? JsonSpan::parse(bytes).text() : std::string(bytes);
}

void Unpacker::block(std::string& bytes) { bytes = piece().first; }

void Unpacker::wire(std::string& bytes) {
  bytes.clear();
  for (std::string_view next; !(next = piece().first).empty();) {
    bytes += next;
    if (bytes.size() > max_unpacked_bytes) throw damaged();
  }
}

}  // namespace elsewise
