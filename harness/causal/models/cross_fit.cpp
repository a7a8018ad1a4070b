#include "harness/causal/models/cross_fit.h"

#include <algorithm>

#include "harness/causal/models/folds.h"
#include "harness/causal/models/growth.h"
#include "harness/causal/models/parallel.h"
#include "harness/causal/models/screening.h"
#include "harness/causal/models/trees.h"

namespace elsewise {
namespace {

constexpr std::size_t ample_rows = 200'000;

/// A very large log is fitted on a part. That part grows with it, so that the bias falls faster than the
/// error.
std::size_t training_rows(std::size_t rows) { return std::max(ample_rows, rows / 10); }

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
    const Terms for_trees = learner_ == Learner::ensemble ? enrich() : terms;
    if (for_trees.empty()) return;
    trees_.emplace(setup.table, for_trees, Design::For::trees);
    if (arms == 2) trees_->add_column({"(arm)", setup.arm});
  }

  [[nodiscard]] std::vector<Prediction> solve() const {
    const Fitting& fitting = setup_.fitting;
    std::vector<Parts> parts(arms_, {Values(target_.size()), Values(target_.size())});
    for (std::size_t repeat = 0; repeat < fitting.repeats; ++repeat) {
      const Rows folds = assign_folds(setup_.clusters, setup_.arm, fitting, repeat);
      parallel_for(fitting.folds, fitting.threads, [&](std::size_t fold) {
        Rows training = rows_where(folds.size(), [&](Row row) {
          return (folds[row] != fold || fitting.folds == 1) && !is_missing(target_[row]);
        });
        if (trees_ || frontier_)
          training = subsample(std::move(training), training_rows(target_.size()), fitting.seed + fold);
        add_fold(training, rows_where(folds.size(), [&](Row row) { return folds[row] == fold; }), parts);
      });
    }
    std::vector<Prediction> means;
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
    const Rows rows =
        subsample(rows_where(target_.size(), [&](Row row) { return !is_missing(target_[row]); }), ample_rows,
                  setup_.fitting.seed);
    Screened found = screen(linear_, targets, rows);
    linear_ = std::move(found.design);
    frontier_ = std::move(found.frontier);
    if (arms_ == 2) {
      frontier_->axes.push_back(linear_.width());
      frontier_->parents.push_back(linear_.width());
      linear_.add_column({"(arm)", setup_.arm});
    }
    return found.active;
  }

  /// The design as if every row were in one arm.
  [[nodiscard]] Design in_arm(std::size_t arm, const Design& design, std::size_t arm_feature) const {
    return arms_ == 1 ? design : design.with_constant(arm_feature, arm);
  }

  /// Margins on the rows that were fitted, and in each arm on those that are scored.
  struct Margins {
    Values fitted;
    std::vector<Values> scored;
  };

  /// The arms share one model, with the arm as a feature, so that each learns from the other's rows.
  [[nodiscard]] Margins grown(const Rows& training, const Rows& scored) const {
    Grown model = grow(linear_, *frontier_, target_, training, link_);
    Margins margins{std::move(model.margins)};
    for (std::size_t arm = 0; arm < arms_; ++arm)
      margins.scored.push_back(
          model.regression.margins(in_arm(arm, model.design, linear_.width() - 1), scored));
    return margins;
  }

  /// A regression in each arm.
  [[nodiscard]] Margins plain(const Rows& training, const Rows& scored) const {
    Margins margins{Values(training.size())};
    for (std::size_t arm = 0; arm < arms_; ++arm) {
      const Rows places = rows_where(training.size(), [&](Row place) { return is_in(arm, training[place]); });
      const Rows rows = take(training, places);
      const Regression regression(linear_, target_, rows, {.link = link_});
      const Values fitted = regression.margins(linear_, rows);
      for (std::size_t i = 0; i < places.size(); ++i) margins.fitted[places[i]] = fitted[i];
      margins.scored.push_back(regression.margins(linear_, scored));
    }
    return margins;
  }

  void add_fold(const Rows& training, const Rows& scored, std::vector<Parts>& parts) const {
    const auto add = [&](Values& sums, const Values& values) {
      for (std::size_t i = 0; i < scored.size(); ++i) sums[scored[i]] += values[i] / setup_.fitting.repeats;
    };
    const Margins margins = frontier_ ? grown(training, scored) : plain(training, scored);
    for (std::size_t arm = 0; arm < arms_; ++arm) add(parts[arm].linear, margins.scored[arm]);
    if (!trees_) return;
    const Trees trees(*trees_, target_, training, margins.fitted,
                      tree_options(learner_, link_, training.size()));
    for (std::size_t arm = 0; arm < arms_; ++arm)
      add(parts[arm].trees, trees.increments(in_arm(arm, *trees_, trees_->width() - 1), scored));
  }

  [[nodiscard]] Prediction combine(Parts parts, std::size_t arm) const {
    const bool blends = learner_ == Learner::ensemble;
    const Rows own = rows_where(target_.size(), [&](Row row) { return is_in(arm, row); });
    if (blends && link_ == Link::identity) keep_in_range(parts.linear);
    if (blends && arms_ == 1) return {calibrated(std::move(parts), own)};
    const double share = blends ? useful_share_of_trees(parts, own) : 1;
    // Held-out yeses and noes say too little to show that faint trees are real, so all of them are reported.
    const double reported = !blends ? 0 : link_ == Link::logistic ? 1 : share;
    Prediction prediction{std::move(parts.linear), std::move(parts.trees)};
    for (Row row = 0; row < target_.size(); ++row) {
      const auto mean_with = [this, margin = prediction.means[row], trees = prediction.last_step[row]](
                                 double part) { return mean_at(link_, margin + part * trees); };
      prediction.means[row] = mean_with(share);
      prediction.last_step[row] = mean_with(reported) - mean_with(0);
    }
    return prediction;
  }

  /// A line would follow one outlying covariate to any height.
  void keep_in_range(Values& predictions) const {
    Interval seen = empty_interval;
    for (const double value : target_) seen.include(value);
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
  Design linear_;                     // where the arms share a design, the arm is its last feature
  std::optional<Frontier> frontier_;  // if the GLM is to grow
  std::optional<Design> trees_;
};

}  // namespace

Values CrossFit::predict(const Terms& terms, const Values& target) const {
  return std::move(Problem(*this, terms, target, 1).solve().front().means);
}

std::array<Prediction, 2> CrossFit::predict_in_each_arm(const Terms& terms, const Values& target) const {
  std::vector<Prediction> means = Problem(*this, terms, target, 2).solve();
  return {std::move(means[0]), std::move(means[1])};
}

}  // namespace elsewise
