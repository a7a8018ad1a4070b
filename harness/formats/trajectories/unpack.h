// The wrappings that logs come in.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"

struct zip;

namespace elsewise {

std::string from_base64(const std::string& text);
/// The bytes as they are, unless they are compressed with gzip.
std::string gunzipped(std::string bytes);

/// A ZIP file whose entries are stored, deflated or compressed with zstd.
class Archive {
 public:
  explicit Archive(const fs::path& path);

  /// In order, each once.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] bool has(const std::string& name) const { return entries_.contains(name); }
  /// The last entry with this name.
  [[nodiscard]] std::string read(const std::string& name) const;

 private:
  std::unique_ptr<zip, void (*)(zip*)> zip_;
  std::vector<std::string> names_;
  std::map<std::string, std::uint64_t> entries_;
};

}  // namespace elsewise
