#include "snapshots/database_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <bit>
#include <chrono>
#include <cstring>
#include <optional>
#include <thread>
#include <vector>

#include "snapshots/disk.h"
#include "support/error.h"

namespace elsewise {
namespace {

using namespace std::literals;

constexpr std::uint64_t max_database_bytes = std::uint64_t{2} << 30;
constexpr std::size_t log_header_bytes = 32;
constexpr std::size_t frame_header_bytes = 24;
constexpr std::size_t journal_header_bytes = 28;
constexpr std::string_view journal_magic = "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7";

bool is_page_size(std::size_t size) { return size >= 512 && size <= 65536 && std::has_single_bit(size); }

std::uint64_t within_limit(std::uint64_t bytes) {
  if (bytes <= max_database_bytes) return bytes;
  throw refusal(fmt::format("the workspace has a database of more than {} GB", max_database_bytes >> 30),
                "Leave it out with --exclude.");
}

void set_page(std::string& image, std::uint64_t number, std::string_view page) {
  if (number >= 1 && number * page.size() <= image.size())
    image.replace((number - 1) * page.size(), page.size(), page);
}

/// The running checksum of a write-ahead log.
struct LogSum {
  bool swapped;
  std::uint32_t first = 0;
  std::uint32_t second = 0;

  void add(std::string_view bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += 8) {
      std::array<std::uint32_t, 2> words{};
      std::memcpy(words.data(), bytes.data() + at, 8);
      first += (swapped ? __builtin_bswap32(words[0]) : words[0]) + second;
      second += (swapped ? __builtin_bswap32(words[1]) : words[1]) + first;
    }
  }
  [[nodiscard]] bool is_at(std::string_view bytes, std::size_t at) const {
    return first == big_endian(bytes, at) && second == big_endian(bytes, at + 4);
  }
};

void apply_log(std::string& image, std::string_view log) {
  const std::uint32_t magic = big_endian(log, 0);
  const std::size_t page_size = big_endian(log, 8);
  if (log.size() < log_header_bytes || (magic | 1) != 0x377f0683 || !is_page_size(page_size)) return;
  LogSum sum{.swapped = ((magic & 1) != 0) != (std::endian::native == std::endian::big)};
  sum.add(log.substr(0, 24));
  if (!sum.is_at(log, 24)) return;

  std::vector<std::string_view> uncommitted;
  const std::size_t frame_bytes = frame_header_bytes + page_size;
  for (std::size_t at = log_header_bytes; at + frame_bytes <= log.size(); at += frame_bytes) {
    const std::string_view frame = log.substr(at, frame_bytes);
    sum.add(frame.substr(0, 8));
    sum.add(frame.substr(frame_header_bytes));
    if (frame.substr(8, 8) != log.substr(16, 8) || !sum.is_at(frame, 16)) return;
    uncommitted.push_back(frame);
    const std::uint64_t pages_after_commit = big_endian(frame, 4);
    if (pages_after_commit == 0) continue;
    image.resize(within_limit(pages_after_commit * page_size));
    for (const std::string_view each : uncommitted)
      set_page(image, big_endian(each, 0), each.substr(frame_header_bytes));
    uncommitted.clear();
  }
}

std::uint32_t journal_sum(std::uint32_t nonce, std::string_view page) {
  for (auto at = std::ssize(page) - 200; at > 0; at -= 200) nonce += static_cast<unsigned char>(page[at]);
  return nonce;
}

/// Undoes a transaction that has begun to write to the database's file.
void apply_journal(std::string& image, std::string_view journal) {
  const std::size_t sector = big_endian(journal, 20);
  const std::size_t page_size = big_endian(journal, 24);
  if (!journal.starts_with(journal_magic) || sector < 32 || !is_page_size(page_size)) return;
  image.resize(within_limit(big_endian(journal, 16) * page_size));

  for (std::size_t at = 0; at < journal.size() && journal.substr(at).starts_with(journal_magic);) {
    std::uint32_t count = big_endian(journal, at + 8);
    const std::uint32_t nonce = big_endian(journal, at + 12);
    for (at += sector; count > 0; --count, at += page_size + 8) {
      if (at + page_size + 8 > journal.size()) return;
      const std::string_view page = journal.substr(at + 4, page_size);
      if (journal_sum(nonce, page) != big_endian(journal, at + 4 + page_size)) return;
      set_page(image, big_endian(journal, at), page);
    }
    at = (at + sector - 1) / sector * sector;
  }
}

std::string read_side_file(int folder, const std::string& name, std::uint64_t most = UINT64_MAX) {
  const Descriptor file = open_to_read(folder, name);
  const std::optional<Stamp> stamp = file ? stamp_of(file.get()) : std::nullopt;
  if (!stamp || !S_ISREG(stamp->mode)) return {};
  return read_at(file.get(), 0, within_limit(std::min(most, stamp->size)));
}

bool still_holds(int fd, std::string_view bytes) {
  constexpr std::size_t block = 64 << 10;
  for (std::size_t at = 0; at < bytes.size(); at += block) {
    const std::string_view expected = bytes.substr(at, block);
    if (read_at(fd, at, expected.size()) != expected) return false;
  }
  return true;
}

std::optional<std::string> try_to_read(int folder, const std::string& name, int fd) {
  // Both headers hold random numbers that change whenever the side file starts afresh.
  const auto headers = [&] {
    return std::pair(read_side_file(folder, name + "-wal", log_header_bytes),
                     read_side_file(folder, name + "-journal", journal_header_bytes));
  };
  const auto before = headers();
  const Stamp stamp = stamp_of(fd).value();
  std::string image = read_at(fd, 0, within_limit(stamp.size));
  if (before.first.size() == log_header_bytes) {
    // Whatever a checkpoint wrote meanwhile is also in the log, as long as that was not restarted.
    apply_log(image, read_side_file(folder, name + "-wal"));
  } else {
    const std::string journal = before.second.empty() ? "" : read_side_file(folder, name + "-journal");
    if (!still_holds(fd, image) || stamp_of(fd) != stamp) return std::nullopt;
    apply_journal(image, journal);
  }
  if (headers() != before) return std::nullopt;
  return image;
}

/// Takes the lock that any reader of the database takes, if it is free, until the descriptor is closed.
void lock_as_reader(int fd) {
  constexpr off_t shared_range_start = 0x40000002;
  const struct flock range{
      .l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = shared_range_start, .l_len = 510};
  ::fcntl(fd, F_OFD_SETLK, &range);
}

}  // namespace

std::uint32_t big_endian(std::string_view bytes, std::size_t at, std::size_t count) {
  if (at + count > bytes.size()) return 0;
  std::uint32_t number = 0;
  for (const unsigned char byte : bytes.substr(at, count)) number = number << 8 | byte;
  return number;
}

std::size_t page_size_of(std::string_view image) {
  const std::size_t written = big_endian(image, 16, 2);
  const std::size_t size = written == 1 ? 65536 : written;
  return is_page_size(size) ? size : 0;
}

bool starts_like_database(std::string_view bytes) {
  return bytes.size() >= database_header_bytes && bytes.starts_with("SQLite format 3\0"sv) &&
         page_size_of(bytes) != 0;
}

std::string_view database_beside(std::string_view name) {
  for (const std::string_view ending : side_file_endings) {
    if (name.ends_with(ending)) return name.substr(0, name.size() - ending.size());
  }
  return {};
}

std::string read_database_image(int folder, const std::string& name, int fd) {
  const auto start = std::chrono::steady_clock::now();
  for (;; std::this_thread::sleep_for(200us)) {
    if (std::optional<std::string> image = try_to_read(folder, name, fd)) return std::move(*image);
    const auto spent = std::chrono::steady_clock::now() - start;
    if (spent > 30s) throw refusal(name + " never stopped changing", "Leave it out with --exclude.");
    // A writer that never pauses has to wait for one read, as it would for any other reader.
    if (spent > 1s) lock_as_reader(fd);
  }
}

}  // namespace elsewise
