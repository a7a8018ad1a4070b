// When two runs count as having done the same thing.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "harness/run/run.h"
#include "snapshots/store.h"

namespace elsewise::blame {

/// Hashes what steps did, less dates and ids. Finding those is slow and reruns repeat most texts, so each is
/// searched once.
class StepHasher {
 public:
  /// A tool's name and arguments.
  std::uint64_t call(const Step& step);
  /// Those and its result; for a model, its tool calls without the words around them.
  std::uint64_t action(const Step& step);

 private:
  std::uint64_t hash(const std::string& text);

  std::unordered_map<std::uint64_t, std::uint64_t> known_;  // by the hash of the exact text
};

/// The last step up to which `trial` is `recording` exactly: in every word, draw and side effect.
int same_until(Store& store, const Run& recording, const Run& trial);

}  // namespace elsewise::blame
