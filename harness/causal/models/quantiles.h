#pragma once

#include <algorithm>

#include "harness/causal/table/table.h"

namespace elsewise {

/// A feature's distribution, from an even sample of at most `most` of its values.
class Quantiles {
 public:
  Quantiles(const Values& values, std::size_t most) {
    for (std::size_t i = 0; i < values.size(); i += 1 + values.size() / most) sorted_.push_back(values[i]);
    std::ranges::sort(sorted_);
  }

  [[nodiscard]] double at(double share) const { return sorted_[std::lround(share * (sorted_.size() - 1))]; }

  /// The share of the sample below a value, with half of those equal to it.
  [[nodiscard]] double rank(double value) const {
    const auto equal = std::ranges::equal_range(sorted_, value);
    return (equal.begin() - sorted_.begin() + equal.size() / 2.0) / sorted_.size();
  }

  /// The distinct edges of this many equal parts, the two ends included.
  [[nodiscard]] Values edges(std::size_t parts) const {
    Values edges;
    for (std::size_t i = 0; i <= parts; ++i) edges.push_back(at(static_cast<double>(i) / parts));
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
    return edges;
  }

 private:
  Values sorted_;
};

}  // namespace elsewise
