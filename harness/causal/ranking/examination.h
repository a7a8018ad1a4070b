// How likely a user is to look at each rank, estimated from randomized swaps.
//
// Among items that the ranker put at one place, the swap alone decides where each is shown, so their click
// rates at two ranks differ only by examination. Clicks are modelled as the relevance of the original rank
// times the examination of the shown one, which pools every kind of swap: with a landmark rank, of
// neighbours, or a full shuffle.
#pragma once

#include <map>

#include "harness/causal/table/table.h"

namespace elsewise {

class SwapTallies {
 public:
  void add(Row original, Row shown, double clicks, double views);
  [[nodiscard]] SwapTallies without(const SwapTallies& part) const;

  /// Refuses unless swaps with enough clicks link every rank to the first.
  void check_linked() const;
  /// By rank from 1, relative to rank 1.
  [[nodiscard]] Values examination() const;

 private:
  struct Tally {
    double clicks = 0;
    double views = 0;
  };
  std::map<std::pair<Row, Row>, Tally> cells_;  // by original and shown rank
  Row deepest_ = 1;
};

}  // namespace elsewise
