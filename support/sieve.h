#pragma once

#include <bitset>
#include <cstdint>
#include <set>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace elsewise {

/// Tells which of many words occur in a text, in one pass that skips most of it: every occurrence covers
/// one of a row of evenly spaced probes, and a probe that is part of no word is dismissed by one bit.
class Sieve {
 public:
  /// Each word has at least four bytes, and outlives this.
  explicit Sieve(std::vector<std::string_view> words);

  /// The positions in `words` of those that occur.
  [[nodiscard]] std::set<std::size_t> found_in(std::string_view text) const;

 private:
  using Probe = std::uint32_t;
  struct Place {
    std::size_t word;
    std::size_t offset;
  };

  std::vector<std::string_view> words_;
  std::size_t stride_ = 32;
  std::bitset<1 << 16> may_hold_;
  std::unordered_multimap<Probe, Place> places_;
};

}  // namespace elsewise
