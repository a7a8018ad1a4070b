#include "harness/replay/seeds.h"

#include <Random123/philox.h>

#include <algorithm>
#include <array>

#include "snapshots/hash.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr std::array<std::string_view, 3> policy_names = {"paired", "recorded", "independent"};

}  // namespace

Randomness parse_randomness(std::string_view name) {
  const auto* found = std::ranges::find(policy_names, name);
  if (found != policy_names.end()) return static_cast<Randomness>(found - policy_names.begin());
  throw bad_input("there is no randomness policy '" + std::string(name) + "'",
                  suggest(name, {policy_names.begin(), policy_names.end()}));
}

std::string_view name_of(Randomness randomness) {
  return policy_names.at(static_cast<std::size_t>(randomness));
}

std::uint64_t derive(std::uint64_t seed, std::string_view purpose, std::uint64_t occurrence) {
  return r123::Philox2x64()({{sha256(purpose).prefix(), occurrence}}, {{seed}})[0];
}

}  // namespace elsewise
