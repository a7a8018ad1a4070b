#include "harness/causal/models/cross_fit.h"

#include <algorithm>

#include "harness/causal/models/folds.h"
#include "harness/causal/models/parallel.h"
#include "harness/causal/models/screening.h"
#include "harness/causal/models/trees.h"

namespace elsewise {
namespace {

constexpr std::size_t max_training_rows = 200'000;

/// More rows support more trees. So does an amount, each row of which says more than a yes or a no.
TreeOptions tree_options(Learner learner, Link link, std::size_t rows) {
  const double root = std::sqrt(rows);
  if (learner == Learner::boosted) {
    return {.link = link,
            .trees = 100,
            .depth = rows < 10'000 ? 3 : 4,
            .rate = std::clamp(root / 1000, 0.06, 0.4)};
  }
  if (link == Link::identity)
    return {.link = link, .trees = 50, .rate = 0.25, .leaf_rows = 10, .shrinkage_rows = 10};
  return {.link = link,
          .trees = std::max(10, static_cast<int>(root / 14)),
          .rate = 0.4,
          .leaf_rows = 10,
          .shrinkage_rows = 50};
}

/// A margin in its two parts, for every row.
struct Parts {
  Values linear;
  Values trees;
};

/// One target, predicted in each of some arms: a single one that holds all rows, or control and treated.
class Problem {
 public:
  Problem(const CrossFit& setup, const Terms& terms, const Values& target, std::size_t arms)
      : setup_(setup),
        learner_(setup.fitting.learner.value_or(Learner::ensemble)),
        target_(target),
        link_(link_for(target)),
        arms_(arms),
        linear_(setup.table, learner_ == Learner::boosted ? Terms() : terms) {
    if (learner_ == Learner::glm || terms.empty()) return;
    Terms for_trees = learner_ == Learner::ensemble ? enrich() : terms;
    if (for_trees.empty()) return;
    if (arms == 1) {
      trees_.assign(2, Design(setup.table, for_trees, Design::For::trees));
      return;
    }
    // The arms share their trees, with the arm as a feature, so that each learns from the other's rows.
    for_trees.emplace_back("(arm)");
    for (Values arm : {Values(target.size(), 0), Values(target.size(), 1), setup.arm}) {
      trees_.emplace_back(setup.table.with({"(arm)", std::move(arm)}), for_trees, Design::For::trees);
    }
  }

  [[nodiscard]] std::vector<Values> solve() const {
    const Fitting& fitting = setup_.fitting;
    std::vector<Parts> parts(arms_, {Values(target_.size()), Values(target_.size())});
    for (std::size_t repeat = 0; repeat < fitting.repeats; ++repeat) {
      const Rows folds = assign_folds(setup_.clusters, setup_.arm, fitting, repeat);
      parallel_for(fitting.folds, fitting.threads, [&](std::size_t fold) {
        Rows training =
            rows_where(folds.size(), [&](Row row) { return folds[row] != fold || fitting.folds == 1; });
        if (!trees_.empty())
          training = subsample(std::move(training), max_training_rows, fitting.seed + fold);
        add_fold(training, rows_where(folds.size(), [&](Row row) { return folds[row] == fold; }), parts);
      });
    }
    std::vector<Values> means;
    means.reserve(arms_);
    for (std::size_t arm = 0; arm < arms_; ++arm) means.push_back(combine(std::move(parts[arm]), arm));
    return means;
  }

 private:
  [[nodiscard]] bool is_in(std::size_t arm, Row row) const {
    return !is_missing(target_[row]) && (arms_ == 1 || setup_.arm[row] == arm);
  }

  /// Adds to the GLM what screening finds, and gives the terms that trees should look at.
  Terms enrich() {
    std::vector targets = {&target_};
    if (arms_ == 2) targets.push_back(&setup_.arm);
    Rows rows = rows_where(target_.size(), [&](Row row) { return !is_missing(target_[row]); });
    Screened found =
        screen(linear_, targets, subsample(std::move(rows), max_training_rows, setup_.fitting.seed));
    linear_ = std::move(found.design);
    return found.active;
  }

  [[nodiscard]] Regression fit_linear(const Rows& rows) const {
    if (learner_ == Learner::glm) return {linear_, target_, rows, {.link = link_}};
    return {linear_, target_, rows, {.link = link_, .ridge = 2, .tolerance = 0.4}};
  }

  void add_fold(const Rows& training, const Rows& scored, std::vector<Parts>& parts) const {
    const auto add = [&](Values& sums, const Values& values) {
      for (std::size_t i = 0; i < scored.size(); ++i) sums[scored[i]] += values[i] / setup_.fitting.repeats;
    };
    Rows fitted;
    Values start;
    for (std::size_t arm = 0; arm < arms_; ++arm) {
      Rows rows = training;
      std::erase_if(rows, [&](Row row) { return !is_in(arm, row); });
      const Regression regression = fit_linear(rows);
      add(parts[arm].linear, regression.margins(linear_, scored));
      if (trees_.empty()) continue;
      std::ranges::copy(rows, std::back_inserter(fitted));
      std::ranges::copy(regression.margins(linear_, rows), std::back_inserter(start));
    }
    if (trees_.empty()) return;
    const Trees trees(trees_.back(), target_, fitted, start, tree_options(learner_, link_, fitted.size()));
    for (std::size_t arm = 0; arm < arms_; ++arm)
      add(parts[arm].trees, trees.increments(trees_[arm], scored));
  }

  [[nodiscard]] Values combine(Parts parts, std::size_t arm) const {
    const bool blends = learner_ == Learner::ensemble;
    const Rows own = rows_where(target_.size(), [&](Row row) { return is_in(arm, row); });
    if (blends && link_ == Link::identity) keep_in_range(parts.linear);
    if (blends && arms_ == 1) return calibrated(std::move(parts), own);
    const double share = blends ? useful_share_of_trees(parts, own) : 1;
    for (Row row = 0; row < target_.size(); ++row) {
      parts.linear[row] = mean_at(link_, parts.linear[row] + share * parts.trees[row]);
    }
    return std::move(parts.linear);
  }

  /// A line would follow one outlying covariate to any height.
  void keep_in_range(Values& predictions) const {
    Interval seen{HUGE_VAL, -HUGE_VAL};
    for (const double value : target_) seen = {std::fmin(seen.low, value), std::fmax(seen.high, value)};
    for (double& value : predictions)
      value = std::clamp(value, seen.low - seen.width(), seen.high + seen.width());
  }

  /// Shrinks both parts as far as the held-out rows ask, since noise in a propensity makes wild weights.
  [[nodiscard]] Values calibrated(Parts parts, const Rows& rows) const {
    const Table table({{"linear", std::move(parts.linear)}, {"trees", std::move(parts.trees)}});
    const Design design(table, table.names());
    const Regression blend(design, target_, rows, {.link = link_, .ridge = 0.1, .tolerance = 0.05});
    return blend.predict(design, all_rows(table.size()));
  }

  /// The most of the trees that predicts held-out rows no worse than none would: twice the slope of the GLM's
  /// residuals on them.
  [[nodiscard]] double useful_share_of_trees(const Parts& parts, const Rows& rows) const {
    double agreement = 0;
    double size = 0;
    for (const Row row : rows) {
      const double mean = mean_at(link_, parts.linear[row]);
      agreement += (target_[row] - mean) * parts.trees[row];
      size += slope_at(link_, mean) * parts.trees[row] * parts.trees[row];
    }
    return size > 0 ? std::clamp(2 * agreement / size, 0.0, 1.0) : 0;
  }

  const CrossFit& setup_;
  Learner learner_;
  const Values& target_;
  Link link_;
  std::size_t arms_;
  Design linear_;
  std::vector<Design> trees_;  // one with each arm set, then the one to fit on; none without trees
};

}  // namespace

Values CrossFit::predict(const Terms& terms, const Values& target) const {
  return std::move(Problem(*this, terms, target, 1).solve().front());
}

std::array<Values, 2> CrossFit::predict_in_each_arm(const Terms& terms, const Values& target) const {
  std::vector<Values> means = Problem(*this, terms, target, 2).solve();
  return {std::move(means[0]), std::move(means[1])};
}

}  // namespace elsewise
