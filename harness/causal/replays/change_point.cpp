#include "harness/causal/replays/change_point.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace elsewise {
namespace {

constexpr std::array level_rates{0.005, 0.05, 0.15, 0.3, 0.45, 0.6, 0.75, 0.88, 0.95, 0.98, 0.9995};
constexpr double certain = level_rates.back();
constexpr double flat_prior = 0.2;

/// A failure rate that runs straight from the start of the run to its end.
struct Line {
  double start = 0;
  double end = 0;
  double prior = 0;  // as the rate after a jump

  [[nodiscard]] double at(double place) const { return start + (end - start) * place; }
};

/// Level lines, one for each of level_rates, then those that climb to certainty as chances to recover run
/// out.
constexpr auto all_lines = [] {
  constexpr std::array starts{0.15, 0.35, 0.55, 0.7, 0.85};
  std::array<Line, level_rates.size() + starts.size()> lines{};
  auto* next = lines.begin();
  for (const double rate : level_rates) *next++ = {rate, rate, rate == certain ? 0.5 : 0.025};
  for (const double start : starts) *next++ = {start, certain, 0.05};
  return lines;
}();

using ByLine = std::array<double, all_lines.size()>;

/// The log likelihood of each line, over the first 0, 1, 2... sites.
std::vector<ByLine> running_fit(std::span<const ForkSite> sites) {
  std::vector<ByLine> fits(1);
  for (const ForkSite& site : sites) {
    ByLine fit = fits.back();
    for (std::size_t i = 0; i < all_lines.size() && site.failed + site.passed > 0; ++i) {
      const double rate = all_lines.at(i).at(site.place);
      fit.at(i) += site.failed * std::log(rate) + site.passed * std::log(1 - rate);
    }
    fits.push_back(fit);
  }
  return fits;
}

/// Likelihoods as `relative` times e to the `scale`, since they are too small for a double.
struct Scaled {
  ByLine relative{};
  double scale = 0;
};

Scaled likelihood_between(const ByLine& from, const ByLine& to) {
  Scaled result;
  std::ranges::transform(to, from, result.relative.begin(), std::minus{});
  result.scale = std::ranges::max(result.relative);
  for (double& value : result.relative) value = std::exp(value - result.scale) + 1e-150;
  return result;
}

/// A jump at `place` from a level line to any line above it. Its `chance` is the log likelihood.
Jump weigh_jump(double place, const Scaled& before, const Scaled& after) {
  Jump sum;
  for (std::size_t i = 0; i < all_lines.size(); ++i) {
    const Line& line = all_lines.at(i);
    const auto lower = std::ranges::lower_bound(level_rates, line.at(place) - 0.01) - level_rates.begin();
    for (std::ptrdiff_t low = 0; low < lower; ++low) {
      const double weight =
          line.prior / static_cast<double>(lower) * before.relative.at(low) * after.relative.at(i);
      sum.chance += weight;
      sum.before += weight * level_rates.at(low);
      sum.after += weight * line.at(place);
      sum.slope += weight * (line.end - line.start);
    }
  }
  return {std::log(sum.chance) + before.scale + after.scale, sum.before / sum.chance, sum.after / sum.chance,
          sum.slope / sum.chance};
}

double weigh_flat(const Scaled& all) {
  double mean = 0;
  for (const double value : all.relative) mean += value / all_lines.size();
  return std::log(mean) + all.scale;
}

double entropy(double p) { return p <= 0 || p >= 1 ? 0 : -p * std::log(p) - (1 - p) * std::log(1 - p); }

/// The entropy of one trial's outcome, less what would be left of it with the jump's place known.
double information(std::span<const ForkSite> sites, const ChangePoint& belief, std::size_t site) {
  double failure = 0;
  double residual = 0;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    const Jump& jump = belief.jumps[i];
    if (jump.chance < 1e-6) continue;
    const double rate =
        site < i ? jump.before : jump.after + jump.slope * (sites[site].place - sites[i].place);
    failure += jump.chance * rate;
    residual += jump.chance * entropy(rate);
  }
  return entropy(failure) - residual;
}

}  // namespace

std::size_t ChangePoint::likeliest() const {
  return std::ranges::max_element(jumps, {}, &Jump::chance) - jumps.begin();
}

ChangePoint locate_change(std::span<const ForkSite> sites) {
  const std::vector<ByLine> fits = running_fit(sites);
  ChangePoint belief{.jumps = std::vector<Jump>(sites.size(), {.chance = -HUGE_VAL})};
  double suspicion = 0;
  for (std::size_t i = 1; i < sites.size(); ++i) {
    if (sites[i].suspicion == 0) continue;
    belief.jumps[i] = weigh_jump(sites[i].place, likelihood_between(fits.front(), fits[i]),
                                 likelihood_between(fits[i], fits.back()));
    belief.jumps[i].chance += std::log(sites[i].suspicion);
    suspicion += sites[i].suspicion;
  }
  if (suspicion == 0) return {.jumps = std::vector<Jump>(sites.size())};

  const double peak = belief.jumps[belief.likeliest()].chance;
  double total = 0;
  for (Jump& jump : belief.jumps) total += jump.chance = std::exp(jump.chance - peak);
  for (Jump& jump : belief.jumps) jump.chance /= total;
  const double against_flat =
      peak + std::log(total / suspicion) - weigh_flat(likelihood_between(fits.front(), fits.back()));
  belief.flat = flat_prior / (flat_prior + (1 - flat_prior) * std::exp(against_flat));
  return belief;
}

std::size_t most_telling(std::span<const ForkSite> sites, const ChangePoint& belief) {
  std::vector<double> worth(sites.size());
  for (std::size_t i = 0; i < sites.size(); ++i) worth[i] = information(sites, belief, i) / sites[i].cost;
  return std::ranges::max_element(worth) - worth.begin();
}

}  // namespace elsewise
