#include "support/sieve.h"

#include <algorithm>
#include <cstring>

namespace elsewise {
namespace {

std::uint32_t probe_at(const char* bytes) {
  std::uint32_t probe = 0;
  std::memcpy(&probe, bytes, sizeof probe);
  return probe;
}

std::size_t bit_of(std::uint32_t probe) { return (probe * 2654435761U) >> 16; }

}  // namespace

Sieve::Sieve(std::vector<std::string_view> words) : words_(std::move(words)) {
  for (const std::string_view word : words_) stride_ = std::min(stride_, word.size() - sizeof(Probe) + 1);
  for (std::size_t word = 0; word < words_.size(); ++word) {
    for (std::size_t offset = 0; offset < stride_; ++offset) {
      const Probe probe = probe_at(&words_[word][offset]);
      may_hold_.set(bit_of(probe));
      places_.emplace(probe, Place{word, offset});
    }
  }
}

std::set<std::size_t> Sieve::found_in(std::string_view text) const {
  std::set<std::size_t> found;
  for (std::size_t at = 0; !words_.empty() && at + sizeof(Probe) <= text.size(); at += stride_) {
    const Probe probe = probe_at(&text[at]);
    if (!may_hold_[bit_of(probe)]) continue;
    for (auto [place, end] = places_.equal_range(probe); place != end; ++place) {
      const auto [word, offset] = place->second;
      if (offset <= at && text.substr(at - offset).starts_with(words_[word])) found.insert(word);
    }
  }
  return found;
}

}  // namespace elsewise
