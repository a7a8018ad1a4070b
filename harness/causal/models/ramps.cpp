#include "harness/causal/models/ramps.h"

#include <Eigen/Core>
#include <algorithm>

#include "harness/causal/models/axes.h"

namespace elsewise {
namespace {

/// What is summed over the rows of a bin, for a parent p, an axis z, a residual r and a weight w. The rows
/// counted are those where p is not zero.
enum Sum : std::uint8_t { count, rp, wpp, rpz, wppz, wppzz, kinds };
using Sums = Eigen::Array<double, kinds, 1>;

/// One parent's sums along one axis.
class Profile {
 public:
  explicit Profile(const Eigen::ArrayXXd& by_bin) {
    below_[0].setZero();
    for (int bin = 0; bin < axis_bins; ++bin) below_[bin + 1] = below_[bin] + by_bin.col(bin);
    all_ = below_.back();
    centre_ = all_[wppz] / all_[wpp];
    spread_ = all_[wppzz] - centre_ * all_[wppz];
    trend_ = all_[rpz] - centre_ * all_[rp];
  }

  [[nodiscard]] Offer offer(std::size_t parent, std::size_t axis) const {
    if (all_[count] < 2 * fewest_rows || !(spread_ > rounding * all_[wppzz])) return {};
    std::pair<double, int> bend;
    std::pair<double, int> step;
    for (int at = 1; at + 1 < axis_bins; ++at) {
      bend = std::max(bend, {gain_of_ramp(at, axis_bins), at});
      step = std::max(step, {gain_of_ramp(at, at + 1), at});
    }
    Offer offer{trend_ * trend_ / spread_ + std::max(bend.first, step.first), parent, {{axis}}};
    if (const double knot = axis_edge(bend.second); bend.first > 0) {
      offer.ramps.push_back({axis, {knot, axis_reach}, knot});
      offer.ramps.push_back({axis, {-axis_reach, knot}, knot});
    }
    if (const Interval rise{axis_edge(step.second), axis_edge(step.second + 1)}; step.first > bend.first) {
      offer.ramps.push_back({axis, rise, rise.low});
      offer.ramps.push_back({axis, rise, rise.high});
    }
    return offer;
  }

 private:
  static constexpr double fewest_rows = 10;
  static constexpr double rounding = 1e-4;

  /// The score test for a ramp that rises between two edges.
  [[nodiscard]] double gain_of_ramp(int from, int to) const {
    if (below_[to][count] < fewest_rows || all_[count] - below_[from][count] < fewest_rows) return 0;
    const double foot = axis_edge(from);
    const double height = axis_edge(to) - foot;
    const Sums on = below_[to] - below_[from];
    const Sums above = all_ - below_[to];
    const auto times_ramp = [&](Sum plain, Sum times_z) {
      return on[times_z] - foot * on[plain] + height * above[plain];
    };
    const double sum = times_ramp(wpp, wppz);
    const double along = times_ramp(wppz, wppzz) - centre_ * sum;
    const double squares =
        on[wppzz] - 2 * foot * on[wppz] + foot * foot * on[wpp] + height * height * above[wpp];
    const double own = squares - sum * sum / all_[wpp] - along * along / spread_;
    const double pull = times_ramp(rp, rpz) - sum * all_[rp] / all_[wpp] - along * trend_ / spread_;
    return own > rounding * squares ? pull * pull / own : 0;
  }

  std::array<Sums, axis_bins + 1> below_;  // each edge
  Sums all_;
  double centre_;
  double spread_;
  double trend_;
};

/// Every parent's sums in every bin of every axis. This is the hot loop, so parents go four at a time, and an
/// axis that is zero, as an indicator mostly is, is passed over and made up from the totals.
class Histogram {
 public:
  static constexpr std::size_t lanes = 4;

  explicit Histogram(const Frontier& frontier)
      : packs_((frontier.parents.size() + lanes - 1) / lanes),
        terms_(packs_, Pack::Zero()),
        totals_(terms_),
        sums_(frontier.axes.size() * axis_bins * packs_, Pack::Zero()) {}

  /// `parents` is padded to whole packs.
  void add(const float* parents, std::span<const float> axes, float residual, float weight) {
    for (std::size_t pack = 0; pack < packs_; ++pack) {
      const auto parent = Eigen::Array4f::Map(parents + lanes * pack);
      terms_[pack].leftCols<3>() << (parent != 0).cast<float>(), parent * residual, parent.square() * weight;
      totals_[pack].leftCols<3>() += terms_[pack].leftCols<3>();
    }
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      const float z = axes[axis];
      if (z == 0) continue;
      const int bin = std::clamp<int>((z + axis_reach) * (axis_bins / (2 * axis_reach)), 0, axis_bins - 1);
      for (Pack* sums = &sums_[place(axis, bin)]; const Pack& terms : terms_) {
        sums->leftCols<3>() += terms.leftCols<3>();
        sums->middleCols<2>(rpz) += terms.middleCols<2>(rp) * z;
        sums++->col(wppzz) += terms.col(wpp) * (z * z);
      }
    }
  }

  [[nodiscard]] Profile profile(std::size_t parent, std::size_t axis) const {
    Eigen::ArrayXXd by_bin(int{kinds}, axis_bins);
    for (int bin = 0; bin < axis_bins; ++bin)
      by_bin.col(bin) = sums_[place(axis, bin) + parent / lanes].row(parent % lanes).cast<double>();
    const Sums passed_over =
        totals_[parent / lanes].row(parent % lanes).cast<double>().transpose() - by_bin.rowwise().sum();
    by_bin.col(axis_bins / 2).head<3>() += passed_over.head<3>();
    return Profile(by_bin);
  }

 private:
  using Pack = Eigen::Array<float, lanes, kinds>;

  [[nodiscard]] std::size_t place(std::size_t axis, int bin) const {
    return (axis * axis_bins + bin) * packs_;
  }

  std::size_t packs_;
  std::vector<Pack> terms_;
  std::vector<Pack> totals_;
  std::vector<Pack> sums_;
};

}  // namespace

std::vector<Offer> offers_at(const Frontier& frontier, const Design& design, const Values& target,
                             const Rows& rows, const Values& margins, Link link) {
  Histogram histogram(frontier);
  std::vector<std::size_t> padded = frontier.parents;
  padded.resize(padded.size() + Histogram::lanes - 1);
  each_block(rows, [&](std::size_t start, std::span<const Row> block) {
    const Values cells = design.matrix(block);
    const auto x = Eigen::ArrayXXd::Map(cells.data(), block.size(), design.width());
    const Eigen::ArrayXXf parents = x(Eigen::all, padded).cast<float>().transpose();
    const Eigen::ArrayXXf axes = x(Eigen::all, frontier.axes).cast<float>().transpose();
    for (std::size_t i = 0; i < block.size(); ++i) {
      const double mean = mean_at(link, margins[start + i]);
      histogram.add(parents.col(i).data(), {axes.col(i).data(), frontier.axes.size()},
                    target[block[i]] - mean, slope_at(link, mean));
    }
  });
  std::vector<Offer> offers;
  for (std::size_t parent = 0; parent < frontier.parents.size(); ++parent) {
    for (std::size_t axis = 0; axis < frontier.axes.size(); ++axis)
      offers.push_back(histogram.profile(parent, axis).offer(frontier.parents[parent], frontier.axes[axis]));
  }
  std::ranges::stable_sort(offers, std::greater(), &Offer::gain);
  return offers;
}

}  // namespace elsewise
