#pragma once

#include <array>
#include <compare>
#include <cstdint>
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

}  // namespace elsewise
