#pragma once

#include <cstdint>
#include <optional>

namespace elsewise {

enum class Learner { ensemble, boosted, glm };

/// In a large log, two folds take under half the time of four and leave little more bias.
constexpr std::size_t default_folds(std::size_t rows) { return rows < 30'000 ? 4 : 2; }

/// How models are fitted. The result depends on the seed and never on the threads.
struct Fitting {
  std::optional<Learner> learner;        // the ensemble, unless the estimator knows better
  std::size_t folds = default_folds(0);  // 1 fits on the very rows that are scored
  bool ordered_folds = false;            // row i, or cluster i, is in fold i mod `folds`
  std::size_t repeats = 1;
  std::uint64_t seed = 0;
  std::size_t threads = 0;  // 0 is one a core
};

}  // namespace elsewise
