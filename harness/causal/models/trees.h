#pragma once

#include <memory>
#include <span>

#include "harness/causal/models/regression.h"

namespace elsewise {

struct TreeOptions {
  Link link = Link::identity;
  int trees = 100;
  int depth = 4;
  double rate = 0.1;
  double leaf_rows = 20;      // the fewest rows in a leaf, at the target's average variance
  double shrinkage_rows = 0;  // a leaf is pulled to zero as if it had this many more rows there
};

/// XGBoost on one thread, which makes it reproducible; callers fit one fold a core.
class Trees {
 public:
  /// Boosts from the margins `start`, one for each of `rows`.
  Trees(const Design& design, const Values& target, const Rows& rows, const Values& start,
        TreeOptions options);

  /// What the trees add to the starting margin.
  [[nodiscard]] Values increments(const Design& design, std::span<const Row> rows) const;

 private:
  std::shared_ptr<void> booster_;
  double unit_ = 1;  // of the target, so that single precision suits any scale
};

}  // namespace elsewise
