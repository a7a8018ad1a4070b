#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace elsewise {

/// A SHA-256 digest.
struct Hash {
  std::array<std::uint8_t, 32> bytes{};

  auto operator<=>(const Hash&) const = default;
  [[nodiscard]] std::string hex() const;
  /// The first eight bytes as a number, the same on every platform.
  [[nodiscard]] std::uint64_t prefix() const;
};

Hash sha256(std::string_view bytes);
/// The digest of the pieces joined.
Hash sha256_of_all(std::initializer_list<std::string_view> pieces);

/// A digest as its 32 bytes, and back.
std::string_view bytes_of(const Hash& hash);
Hash hash_from(std::string_view bytes);

}  // namespace elsewise
