#include "harness/causal/replays/bounded_mean.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "harness/causal/replays/bisect.h"

namespace elsewise {
namespace {

using Counts = std::map<double, int>;

/// The fixed-size bound costs the square of the size. Past this, the sequential one stands in for it.
constexpr int largest_fixed_sample = 4000;

/// The gambler splits the purse evenly among these shares of wealth to stake. They crowd towards both ends
/// because long experiments are won by small stakes and near-constant ones by staking everything.
const std::array<double, 24>& stakes() {
  static const auto all = [] {
    std::array<double, 24> shares{};
    for (std::size_t i = 0; i < shares.size(); ++i) {
      const double angle = std::numbers::pi / 2 * (static_cast<double>(i) + 0.5) / shares.size();
      shares.at(i) = std::pow(std::sin(angle), 2);
    }
    return shares;
  }();
  return all;
}

double winnings(const Counts& counts, double mean, double stake) {
  double growth = 0;
  for (const auto& [value, count] : counts) {
    if (value != mean) growth += count * std::log1p(stake * (value / mean - 1));
  }
  return std::exp(growth);
}

/// Evidence that the mean of values in [0, 1] is above `mean`.
double wealth(const Counts& counts, double mean, double all_in) {
  if (mean < 0) return std::numeric_limits<double>::infinity();
  double spread = 0;
  for (const double stake : stakes())
    spread += winnings(counts, mean, stake) / static_cast<double>(stakes().size());
  return all_in == 0 ? spread : (1 - all_in) * spread + all_in * winnings(counts, mean, stakes().back());
}

/// The chance that a uniformly random weighting of the values, and of one more at 0, averages below `mean`.
/// With exponential weights, that is a race between two queues of memoryless waits.
double chance_of_average_below(const Counts& counts, double mean) {
  std::vector<double> below{mean};
  for (const auto& [value, count] : counts) {
    if (value < mean) below.insert(below.end(), count, mean - value);
  }
  std::vector<double> above_ends_first(below.size(), 1.0);
  std::vector<double> outlasts(below.size());
  for (auto above = counts.upper_bound(mean); above != counts.end(); ++above) {
    const double wait = above->first - mean;
    std::ranges::transform(below, outlasts.begin(), [&](double other) { return wait / (other + wait); });
    for (int repeat = 0; repeat < above->second; ++repeat) {
      double with_fewer_below = 0;
      for (std::size_t j = 0; j < below.size(); ++j) {
        with_fewer_below = (1 - outlasts[j]) * above_ends_first[j] + outlasts[j] * with_fewer_below;
        above_ends_first[j] = with_fewer_below;
      }
    }
  }
  return above_ends_first.back();
}

}  // namespace

void BoundedSample::add(double value, int times) {
  if (times == 0) return;
  from_low_[(value - range_.low) / range_.width()] += times;
  from_high_[(range_.high - value) / range_.width()] += times;
  size_ += times;
}

void BoundedSample::add(Interval possible) {
  ++from_low_[(possible.low - range_.low) / range_.width()];
  ++from_high_[(range_.high - possible.high) / range_.width()];
  ++size_;
}

double BoundedSample::evidence_above(double mean) const {
  return wealth(from_low_, (mean - range_.low) / range_.width(), all_in_);
}

double BoundedSample::evidence_below(double mean) const {
  return wealth(from_high_, (range_.high - mean) / range_.width(), all_in_);
}

Interval BoundedSample::sequential_interval(double level) const {
  const auto bound = [&](const Counts& counts) {
    return last_holding(1, 0, [&](double mean) { return wealth(counts, mean, all_in_) < 2 / (1 - level); });
  };
  return between(bound(from_low_), bound(from_high_));
}

Interval BoundedSample::fixed_interval(double level) const {
  if (size_ > largest_fixed_sample) return sequential_interval(level);
  const auto bound = [&](const Counts& counts) {
    return last_holding(1, 0,
                        [&](double mean) { return chance_of_average_below(counts, mean) > (1 - level) / 2; });
  };
  return between(bound(from_low_), bound(from_high_));
}

Interval BoundedSample::between(double above_low, double below_high) const {
  return {range_.low + above_low * range_.width(), range_.high - below_high * range_.width()};
}

}  // namespace elsewise
