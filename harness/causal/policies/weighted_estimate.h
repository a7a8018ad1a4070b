// An interval for a mean of importance-weighted rewards.
//
// Such a mean rests on a few heavy rows, and when the log happens to lack one its standard error is too small
// as well: the normal interval misses just when the estimate is worst. So, as Wilson's interval does for a
// proportion, the variance is taken at the limit and not at the estimate. A limit lies some number of unseen
// heavy rows away, and each of those adds its square. With many rows this becomes the usual interval.
#pragma once

#include "harness/causal/interval.h"
#include "harness/causal/table/groups.h"
#include "support/json.h"

namespace elsewise {

struct WeightedEstimate {
  double estimate = 0;
  double se = 0;
  Interval interval;
};

/// How far one more heavy unit would move the mean, in each direction.
struct Jumps {
  double down = 0;
  double up = 0;
};

/// Finds those for weighted values that lie in a known range, or beyond it where they are seen to.
class Heaviness {
 public:
  explicit Heaviness(Interval range) : range_(range) {}

  void add(double value, double weight);
  /// In a mean over `units`, of which those that were not added hold nothing.
  [[nodiscard]] Jumps jumps(double units) const;

 private:
  Interval range_;
  double count_ = 0;
  double weights_ = 0;
  double squares_ = 0;
  double sum_ = 0;
};

/// `scores` has a number for each unit, and their mean is the estimate.
WeightedEstimate weighted_estimate(const Values& scores, const Groups& clusters, Jumps jumps, double level);

/// With an interval that holds for any filling of missing rewards between these two.
WeightedEstimate bounded_by(WeightedEstimate filled, const WeightedEstimate& worst,
                            const WeightedEstimate& best);

Json estimate_json(const WeightedEstimate& estimate);
std::string estimate_text(const WeightedEstimate& estimate, double level);

/// Three rows: what is asked about, what was logged, and the difference.
std::string comparison_text(const WeightedEstimate& target, const WeightedEstimate& logged,
                            const WeightedEstimate& gain, double level);

}  // namespace elsewise
