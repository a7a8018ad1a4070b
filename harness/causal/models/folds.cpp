#include "harness/causal/models/folds.h"

#include <algorithm>
#include <random>

namespace elsewise {
namespace {

/// Draws the first `count` places. std::shuffle differs between standard libraries; the engine does not.
void shuffle_front(Rows& rows, std::size_t count, std::uint64_t seed, std::uint64_t stream) {
  std::seed_seq words{seed & 0xFFFFFFFF, seed >> 32, stream};
  std::mt19937_64 random(words);
  for (std::size_t i = 0; i < count; ++i) std::swap(rows[i], rows[i + random() % (rows.size() - i)]);
}

}  // namespace

Rows assign_folds(const Groups& clusters, const Values& arm, const Fitting& fitting, std::size_t repeat) {
  Rows order = all_rows(clusters.size());
  if (!fitting.ordered_folds) {
    constexpr unsigned has_control = 1;
    constexpr unsigned has_treated = 2;
    std::vector<std::uint8_t> arms(clusters.size());
    for (Row row = 0; row < arm.size(); ++row)
      arms[clusters.of_row[row]] |= arm[row] == 1 ? has_treated : has_control;
    shuffle_front(order, order.size(), fitting.seed, repeat + 1);
    // Dealt in turn from control to mixed to treated, so that the clusters with either arm are spread evenly.
    const auto rest =
        std::ranges::stable_partition(order, [&](Row cluster) { return arms[cluster] == has_control; });
    std::ranges::stable_partition(rest, [&](Row cluster) { return arms[cluster] != has_treated; });
  }
  Rows fold_of_cluster(clusters.size());
  for (std::size_t place = 0; place < order.size(); ++place)
    fold_of_cluster[order[place]] = place % fitting.folds;
  return take(fold_of_cluster, clusters.of_row);
}

Rows subsample(Rows rows, std::size_t limit, std::uint64_t seed) {
  if (rows.size() <= limit) return rows;
  shuffle_front(rows, limit, seed, 0);
  Rows drawn(rows.begin(), rows.begin() + limit);
  std::ranges::sort(drawn);
  return drawn;
}

}  // namespace elsewise
