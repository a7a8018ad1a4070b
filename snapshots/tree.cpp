#include "snapshots/tree.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "snapshots/database_file.h"
#include "support/error.h"

namespace elsewise {
namespace {

constexpr std::uint64_t max_entries = 500'000;
constexpr std::uint64_t max_bytes = std::uint64_t{8} << 30;
constexpr int max_depth = 200;
constexpr const char* narrow_it =
    "Name a smaller folder with --workspace, or leave paths out with --exclude.";

constexpr std::string_view kind_letters = "fbdlo";  // in the order of FileKind

/// A long listing is cut after names that depend on nothing else, so one change makes one new piece.
bool ends_piece(std::string_view name, int entries) {
  if (entries < 32) return false;
  std::uint32_t digest = 2166136261U;
  for (const unsigned char c : name) digest = (digest ^ c) * 16777619U;
  return (digest >> 8) % 32 == 0;
}

bool is_plain_name(std::string_view name) {
  return !name.empty() && name != "." && name != ".." && name.find('/') == std::string_view::npos;
}

std::string_view take_until(std::string_view& text, char end) {
  const std::size_t length = text.find(end);
  if (length == std::string_view::npos) throw malformed_snapshot();
  const std::string_view field = text.substr(0, length);
  text.remove_prefix(length + 1);
  return field;
}

template <class Number>
Number take_number(std::string_view& text, int base = 10) {
  const std::string_view field = take_until(text, ' ');
  Number number{};
  if (std::from_chars(field.begin(), field.end(), number, base).ec != std::errc()) throw malformed_snapshot();
  return number;
}

void read_piece(const Object& piece, Listing& listing) {
  std::size_t used_needs = 0;
  for (std::string_view text = piece.bytes; !text.empty();) {
    const std::size_t kind = kind_letters.find(take_until(text, ' '));
    Entry entry{.kind = static_cast<FileKind>(kind % kind_letters.size()),
                .mode = take_number<std::uint32_t>(text, 8) & 0777,
                .mtime_ns = take_number<std::int64_t>(text),
                .size = take_number<std::uint64_t>(text)};
    const std::string_view name = take_until(text, '\0');
    if (entry.kind != FileKind::left_out) {
      if (used_needs == piece.needs.size()) throw malformed_snapshot();
      entry.content = piece.needs[used_needs++];
    }
    const bool in_order = listing.empty() || listing.rbegin()->first < name;
    if (kind == std::string_view::npos || entry.size > max_bytes || !is_plain_name(name) || !in_order)
      throw malformed_snapshot();
    // SQLite would act on a journal put beside a database, and no capture lists one.
    if (is_side_file(listing, name)) throw malformed_snapshot();
    listing.emplace_hint(listing.end(), name, entry);
  }
}

}  // namespace

void ListingWriter::add(std::string_view name, const Entry& entry) {
  fmt::format_to(std::back_inserter(piece_.bytes), FMT_COMPILE("{} {:o} {} {} {}{}"),
                 kind_letters[static_cast<int>(entry.kind)], entry.mode, entry.mtime_ns, entry.size, name,
                 '\0');
  if (entry.kind != FileKind::left_out) piece_.needs.push_back(entry.content);
  if (ends_piece(name, ++piece_entries_)) end_piece();
}

void ListingWriter::end_piece() {
  pieces_.push_back(batch_.put(piece_.bytes, piece_.needs));
  piece_ = {};
  piece_entries_ = 0;
}

Hash ListingWriter::finish() {
  if (piece_entries_ > 0 || pieces_.empty()) end_piece();
  return pieces_.size() == 1 ? pieces_.front() : batch_.put("", pieces_);
}

Listing get_listing(Store& store, const Hash& hash) {
  const Object object = store.get(hash);
  Listing listing;
  read_piece(object, listing);
  if (!object.bytes.empty()) return listing;
  for (const Hash& piece : object.needs) {
    const std::size_t before = listing.size();
    read_piece(store.get(piece), listing);
    if (listing.size() == before || listing.size() > max_entries) throw malformed_snapshot();
  }
  return listing;
}

bool is_side_file(const Listing& listing, std::string_view name) {
  const auto database = listing.find(std::string(database_beside(name)));
  return database != listing.end() && database->second.kind == FileKind::database;
}

std::optional<Entry> find_entry(Store& store, const Hash& snapshot, const fs::path& path) {
  Entry entry{.kind = FileKind::folder, .content = snapshot};
  for (const fs::path& name : path.lexically_normal()) {
    if (name.empty() || name == ".") continue;
    if (entry.kind != FileKind::folder) return std::nullopt;
    const Listing listing = get_listing(store, entry.content);
    const auto found = listing.find(name);
    if (found == listing.end()) return std::nullopt;
    entry = found->second;
  }
  return entry;
}

std::string join_path(const std::string& folder, std::string_view name) {
  if (folder.empty()) return std::string(name);
  if (folder.size() >= max_depth && std::ranges::count(folder, '/') >= max_depth)
    throw refusal(fmt::format("the workspace has folders nested more than {} deep", max_depth), narrow_it);
  return (folder + '/').append(name);
}

void Extent::add(const Extent& more) {
  entries += more.entries;
  bytes += more.bytes;
  if (entries > max_entries)
    throw refusal(fmt::format("the workspace holds more than {} files", max_entries), narrow_it);
  if (bytes > max_bytes)
    throw refusal(fmt::format("the workspace holds more than {} GB", max_bytes >> 30), narrow_it);
}

Error malformed_snapshot() {
  return bad_input("the snapshot is malformed", "Elsewise did not write it; do not use this recording.");
}

}  // namespace elsewise
