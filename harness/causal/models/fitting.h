#pragma once

#include <cstdint>
#include <optional>

namespace elsewise {

enum class Learner { ensemble, boosted, glm };

/// A flexible model is fitted on no more rows than this, until the log is very large.
constexpr std::size_t ample_rows = 200'000;

/// Once half of the rows are ample, more than two folds would only cost time.
constexpr std::size_t default_folds(std::size_t rows) { return rows < 2 * ample_rows ? 4 : 2; }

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
