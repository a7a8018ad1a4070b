#include "harness/formats/trajectories/unpack.h"

#include <fmt/format.h>
#include <yaml-cpp/binary.h>
#include <zip.h>
#include <zlib.h>
#include <zstd.h>

#include <array>

#include "harness/formats/trajectories/records.h"
#include "support/error.h"

namespace elsewise {
namespace {

/// Debian 12's libzip is built without it.
constexpr zip_uint16_t zstd_method = 93;

}  // namespace

std::string from_base64(const std::string& text) {
  const std::vector<unsigned char> bytes = YAML::DecodeBase64(text);
  return {bytes.begin(), bytes.end()};
}

std::string gunzipped(std::string bytes) {
  if (!bytes.starts_with("\x1f\x8b")) return bytes;
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(bytes.data()),
                  .avail_in = static_cast<uInt>(bytes.size())};
  std::string plain;
  std::array<char, 1 << 16> chunk{};
  for (int code = inflateInit2(&stream, 16 + MAX_WBITS);
       code == Z_OK && plain.size() <= Records::max_record_bytes;) {
    stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_out = chunk.size();
    code = inflate(&stream, Z_NO_FLUSH);
    plain.append(chunk.data(), chunk.size() - stream.avail_out);
  }
  inflateEnd(&stream);
  return plain;
}

Archive::Archive(const fs::path& path) : zip_(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard) {
  if (!zip_) throw bad_input("it is a damaged or unfinished ZIP file");
  for (zip_int64_t i = 0; i < zip_get_num_entries(zip_.get(), 0); ++i) {
    const char* name = zip_get_name(zip_.get(), i, 0);
    if (name != nullptr && entries_.insert_or_assign(name, i).second) names_.emplace_back(name);
  }
}

std::string Archive::read(const std::string& name) const {
  const auto unreadable = [&] { return bad_input(fmt::format("its entry {} cannot be unpacked", name)); };
  zip_stat_t entry{};
  if (zip_stat_index(zip_.get(), entries_.at(name), 0, &entry) != 0) throw unreadable();
  if (std::max(entry.size, entry.comp_size) > Records::max_record_bytes)
    throw bad_input(fmt::format("its entry {} is larger than 1 GB", name));
  const bool is_zstd = entry.comp_method == zstd_method;
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen_index(zip_.get(), entry.index, is_zstd ? ZIP_FL_COMPRESSED : 0), zip_fclose);
  std::string bytes(is_zstd ? entry.comp_size : entry.size, '\0');
  if (!file || zip_fread(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) throw unreadable();
  if (!is_zstd) return bytes;
  std::string plain(entry.size, '\0');
  if (ZSTD_decompress(plain.data(), plain.size(), bytes.data(), bytes.size()) != plain.size())
    throw unreadable();
  return plain;
}

}  // namespace elsewise
