#include "harness/causal/instruments/compliance.h"

#include <algorithm>
#include <array>

#include "harness/causal/logs/inference.h"

namespace elsewise {
namespace {

constexpr std::size_t outcome_bands = 5;
constexpr double false_alarms = 0.002;

/// Coefficients of the shares P(outcome band, treatment | instrument), as [instrument][treatment][band].
using Form = std::array<std::array<std::array<double, outcome_bands>, 2>, 2>;

/// The table of those shares.
class Shares {
 public:
  Shares(const Encouragement& data, const Groups& clusters) : data_(data), clusters_(clusters) {
    Values sorted = data.outcome;
    std::ranges::sort(sorted);
    Values edges = {0};
    if (!is_binary(sorted)) {
      edges.clear();
      for (std::size_t band = 1; band < outcome_bands; ++band)
        edges.push_back(sorted[sorted.size() * band / outcome_bands]);
    }
    for (Row row = 0; row < sorted.size(); ++row) {
      bands_.push_back(std::ranges::lower_bound(edges, data.outcome[row]) - edges.begin());
      totals_[side(row)] += data.weights[row];
    }
  }

  [[nodiscard]] double value(const Form& form) const {
    const auto means = side_means(form);
    return means[0] + means[1];
  }

  [[nodiscard]] Interval interval(const Form& form, double level) const {
    const auto means = side_means(form);
    Values influence(bands_.size());
    for (Row row = 0; row < bands_.size(); ++row)
      influence[row] = share(row) * (at(form, row) - means[side(row)]);
    return t_interval(means[0] + means[1], spread_of(influence, clusters_), level);
  }

 private:
  [[nodiscard]] std::size_t side(Row row) const { return data_.instrument[row] == 1 ? 1 : 0; }
  [[nodiscard]] double share(Row row) const { return data_.weights[row] / totals_[side(row)]; }
  [[nodiscard]] double at(const Form& form, Row row) const {
    return form[side(row)][data_.treatment[row] == 1 ? 1 : 0][bands_[row]];
  }
  [[nodiscard]] std::array<double, 2> side_means(const Form& form) const {
    std::array<double, 2> means{};
    for (Row row = 0; row < bands_.size(); ++row) means[side(row)] += share(row) * at(form, row);
    return means;
  }

  const Encouragement& data_;
  const Groups& clusters_;
  Rows bands_;
  std::array<double, 2> totals_{};
};

double uptake(const Shares& shares, std::size_t side) {
  Form form{};
  form[side][1].fill(1);
  return shares.value(form);
}

bool is_contradicted(const Shares& shares, std::size_t encouraged) {
  for (const std::size_t treatment : {0, 1}) {
    const std::size_t towards = treatment == 1 ? encouraged : 1 - encouraged;
    for (std::size_t band = 0; band < outcome_bands; ++band) {
      Form compliers{};
      compliers[towards][treatment][band] = 1;
      compliers[1 - towards][treatment][band] = -1;
      if (shares.interval(compliers, 1 - false_alarms / outcome_bands).high < 0) return true;
    }
  }
  return false;
}

/// The bound on the effect on `success`, and its lower confidence limit. It is the largest of eight sums:
/// these four, as [instrument][treatment][failure, success], and the same with the instrument's sides
/// exchanged.
std::pair<double, double> lower_bound(const Shares& shares, std::size_t success, double level) {
  constexpr double sums[4][2][2][2] = {{{{0, -1}, {-1, -1}}, {{0, 0}, {0, 1}}},
                                       {{{0, -1}, {-1, 1}}, {{0, -1}, {0, -1}}},
                                       {{{0, -1}, {-1, 0}}, {{0, 0}, {0, 0}}},
                                       {{{1, -1}, {-1, 0}}, {{-1, 0}, {-1, 0}}}};
  std::pair best(-1.0, -1.0);
  for (const auto& sum : sums) {
    for (const std::size_t first : {0, 1}) {
      Form form{};
      for (const std::size_t side : {0, 1}) {
        for (const std::size_t treatment : {0, 1}) {
          form[side ^ first][treatment][1 - success] = sum[side][treatment][0];
          form[side ^ first][treatment][success] = sum[side][treatment][1];
        }
      }
      best = {std::max(best.first, shares.value(form)),
              std::max(best.second, shares.interval(form, 1 - (1 - level) / 8).low)};
    }
  }
  return best;
}

}  // namespace

Compliance compliance_of(const Encouragement& data, const Groups& clusters, double level) {
  const Shares shares(data, clusters);
  const std::array uptakes = {uptake(shares, 0), uptake(shares, 1)};
  const std::size_t encouraged = uptakes[1] >= uptakes[0] ? 1 : 0;
  Compliance compliance{.always_takers = uptakes[1 - encouraged],
                        .compliers = uptakes[encouraged] - uptakes[1 - encouraged],
                        .never_takers = 1 - uptakes[encouraged],
                        .is_contradicted = is_contradicted(shares, encouraged)};
  if (!is_binary(data.outcome)) return compliance;
  // The effect on failure is the effect on success with its sign turned.
  const auto [low, least] = lower_bound(shares, 1, level);
  const auto [high, most] = lower_bound(shares, 0, level);
  compliance.average_effect = {{low, -high}, {least, -most}};
  return compliance;
}

}  // namespace elsewise
