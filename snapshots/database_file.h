// Reading a live SQLite database from outside.
//
// An ordinary connection would write to the -shm file, roll back or checkpoint what a killed agent left,
// and take locks that the agent could run into. So the file is read as bytes, the committed frames of its
// write-ahead log or the old pages in its journal are laid over them, and the read is repeated if a writer
// got in between. The formats are those of https://www.sqlite.org/fileformat2.html.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "support/secrets.h"

namespace elsewise {

inline constexpr std::size_t database_header_bytes = 100;
inline constexpr std::array<std::string_view, 3> side_file_endings = {"-wal", "-shm", "-journal"};

bool starts_like_database(std::string_view bytes);
/// "a.db" for "a.db-wal" and the other side files; empty for any other name.
std::string_view database_beside(std::string_view name);

/// The database as of its last commit, as one file that stands alone. `fd` is `name` in `folder`.
std::string read_database_image(int folder, const std::string& name, int fd);

/// As Secrets does, but also where a value is split between pages.
void hide_in_database(const Secrets& secrets, std::string& image);
void reveal_in_database(const Secrets& secrets, std::string& image);

/// The number in `count` bytes, the most significant first; 0 past the end.
std::uint32_t big_endian(std::string_view bytes, std::size_t at, std::size_t count = 4);
/// 0 if the header gives no valid one.
std::size_t page_size_of(std::string_view image);

}  // namespace elsewise
