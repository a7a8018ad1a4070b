#include "harness/causal/ranking/examination.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.h"

namespace elsewise {
namespace {

constexpr double least_clicks = 5;
constexpr int max_rounds = 100'000;

}  // namespace

void SwapTallies::add(Row original, Row shown, double clicks, double views) {
  Tally& tally = cells_[{original, shown}];
  tally.clicks += clicks;
  tally.views += views;
  deepest_ = std::max({deepest_, original, shown});
}

SwapTallies SwapTallies::without(const SwapTallies& part) const {
  SwapTallies rest = *this;
  for (const auto& [ranks, tally] : part.cells_)
    rest.add(ranks.first, ranks.second, -tally.clicks, -tally.views);
  return rest;
}

void SwapTallies::check_linked() const {
  std::vector<bool> original_linked(deepest_ + 1);
  std::vector<bool> shown_linked(deepest_ + 1);
  shown_linked[1] = true;
  for (bool grew = true; grew;) {
    grew = false;
    for (const auto& [ranks, tally] : cells_) {
      if (tally.clicks < least_clicks || original_linked[ranks.first] == shown_linked[ranks.second]) continue;
      original_linked[ranks.first] = shown_linked[ranks.second] = grew = true;
    }
  }
  for (const auto& [ranks, tally] : cells_) {
    if (shown_linked[ranks.second]) continue;
    throw refusal(
        fmt::format("too few clicks on swapped items show how often rank {} is looked at", ranks.second),
        "Swap items into that rank more often, or give --examination or --examination-power.");
  }
}

// Iterative proportional fitting: each factor in turn is set so that its expected clicks are the observed
// ones.
Values SwapTallies::examination() const {
  using Ranks = std::pair<Row, Row>;
  const auto refit = [&](Row Ranks::* own, Row Ranks::* other, const Values& other_factors) {
    Values clicks(deepest_ + 1);
    Values expected(deepest_ + 1);
    for (const auto& [ranks, tally] : cells_) {
      clicks[ranks.*own] += tally.clicks;
      expected[ranks.*own] += tally.views * other_factors[ranks.*other];
    }
    std::ranges::transform(clicks, expected, clicks.begin(),
                           [](double c, double e) { return e > 0 ? c / e : 0; });
    return clicks;
  };
  Values examination(deepest_ + 1, 1);
  for (int round = 0; round < max_rounds; ++round) {
    Values next = refit(&Ranks::second, &Ranks::first, refit(&Ranks::first, &Ranks::second, examination));
    const double at_top = next[1];
    for (double& value : next) value /= at_top;
    const bool settled =
        std::ranges::equal(next, examination, [](double a, double b) { return std::abs(a - b) < 1e-10; });
    examination = std::move(next);
    if (settled) return {examination.begin() + 1, examination.end()};
  }
  throw refusal("the swaps are too few to settle how often each rank is looked at", "Swap more often.");
}

}  // namespace elsewise
