#pragma once

#include <cstdint>
#include <string_view>

namespace elsewise {

/// What the two arms of an experiment draw.
enum class Randomness {
  paired,       // the same fresh draws
  recorded,     // the original run's draws
  independent,  // different fresh draws
};

Randomness parse_randomness(std::string_view name);
std::string_view name_of(Randomness randomness);

/// A counter-based draw: it depends on its address alone, never on what was drawn before it.
std::uint64_t derive(std::uint64_t seed, std::string_view purpose, std::uint64_t occurrence);

}  // namespace elsewise
