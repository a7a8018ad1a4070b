#include "harness/causal/replays/paired_interval.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "harness/causal/replays/bisect.h"

namespace elsewise {
namespace {

/// Past this variance of helped minus harmed, the score is normal to within rounding.
constexpr double normal_variance = 100;

/// The most likely chance that a pair is discordant, if the difference is `effect`.
double likeliest_discordance(const Discordance& seen, double effect) {
  const double n = seen.pairs;
  const double b = (2 * n - seen.helped + seen.harmed) * effect - seen.helped - seen.harmed;
  const double c = -seen.harmed * effect * (1 - effect);
  const double harmed = (std::sqrt(std::max(0.0, b * b - 8 * n * c)) - b) / (4 * n);
  return std::clamp(2 * harmed + effect, std::abs(effect), 1.0);
}

double variance(const Discordance& seen, double effect) {
  return seen.pairs * (likeliest_discordance(seen, effect) - effect * effect);
}

double squared_score(const Discordance& seen, double effect) {
  const double gap = seen.helped - seen.harmed - seen.pairs * effect;
  return gap == 0 ? 0 : gap * gap / variance(seen, effect);
}

/// Calls `visit(count, its probability)` for every binomial count that is not vanishingly rare.
template <typename Visit>
void each_count(int n, double chance, Visit visit) {
  constexpr double negligible = 1e-10;
  if (chance <= 0 || chance >= 1) return visit(chance <= 0 ? 0 : n, 1.0);
  const int mode = std::min(n, static_cast<int>((n + 1) * chance));
  const double odds = chance / (1 - chance);
  const double peak = std::exp(std::lgamma(n + 1) - std::lgamma(mode + 1) - std::lgamma(n - mode + 1) +
                               mode * std::log(odds) + n * std::log1p(-chance));
  double mass = peak;
  for (int k = mode; mass > negligible; ++k) {
    visit(k, mass);
    mass *= odds * (n - k) / (k + 1);
  }
  mass = peak;
  for (int k = mode; (mass *= k / (odds * (n - k + 1))) > negligible; --k) visit(k - 1, mass);
}

double normal_p_value(const Discordance& seen, double effect) {
  return std::erfc(std::sqrt(squared_score(seen, effect)) / std::numbers::sqrt2);
}

double exact_p_value(const Discordance& seen, double effect, double discordance) {
  const double observed = squared_score(seen, effect) * (1 - 1e-9);
  const double helped_share = discordance > 0 ? (1 + effect / discordance) / 2 : 0;
  double less_extreme = 0;
  each_count(seen.pairs, discordance, [&](int discordant, double chance) {
    each_count(discordant, helped_share, [&](int helped, double share) {
      if (squared_score({helped, discordant - helped, seen.pairs}, effect) < observed) {
        less_extreme += chance * share;
      }
    });
  });
  return 1 - less_extreme;
}

/// Whether the test keeps `effect` at any discordance within three standard errors of the likeliest.
bool is_kept(const Discordance& seen, double effect, double error) {
  if (variance(seen, effect) > normal_variance) return normal_p_value(seen, effect) > error;
  const double angle = std::asin(std::sqrt(likeliest_discordance(seen, effect)));
  const double standard_error = 0.5 / std::sqrt(seen.pairs);
  for (int i = -6; i <= 6; ++i) {
    const double discordance = std::pow(std::sin(angle + i * standard_error / 2), 2);
    if (exact_p_value(seen, effect, std::max(discordance, std::abs(effect))) > error) return true;
  }
  return false;
}

/// An exact p-value rises in jerks, so the first difference that it keeps is sought from the outside in.
double lower_bound(const Discordance& seen, double error) {
  constexpr int strides = 100;
  const double estimate = static_cast<double>(seen.helped - seen.harmed) / seen.pairs;
  const auto kept = [&](double effect) { return is_kept(seen, effect, error); };
  double outside = last_holding(
      estimate, -1, [&](double effect) { return normal_p_value(seen, effect) > std::pow(error, 4); });
  const double stride = (estimate - outside) / strides;
  if (stride <= 0) return outside;
  for (int i = 1; i < strides && !kept(outside + stride); ++i) outside += stride;
  return last_holding(outside + stride, outside, kept);
}

}  // namespace

Interval paired_interval(const Discordance& seen, double level) {
  if (seen.pairs == 0) return {-1, 1};
  return {lower_bound(seen, 1 - level), -lower_bound({seen.harmed, seen.helped, seen.pairs}, 1 - level)};
}

}  // namespace elsewise
