#include "harness/causal/models/growth.h"

#include <algorithm>
#include <utility>

namespace elsewise {
namespace {

constexpr int max_rounds = 12;
constexpr std::size_t max_grown = 200;
constexpr std::size_t rows_a_feature = 6;
constexpr std::size_t offers_a_round = 12;
// What must be taken off the deviance, in units of the noise's variance. An offer's gain is understated.
constexpr double gain_to_be_tried = 8.4;
constexpr double gain_to_join = 12;
constexpr double gain_to_go_on = 36;
constexpr double ridge = 2;

double deviance(const Values& margins, const Values& target, const Rows& rows, Link link) {
  double sum = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double value = target[rows[i]];
    sum += link == Link::logistic ? 2 * std::log1p(std::exp(value == 1 ? -margins[i] : margins[i]))
                                  : std::pow(value - margins[i], 2);
  }
  return sum;
}

Design with_best(const std::vector<Offer>& offers, double least_gain, Design design) {
  for (std::size_t i = 0; i < std::min(offers.size(), offers_a_round) && offers[i].gain > least_gain; ++i) {
    for (const Design::Piece& ramp : offers[i].ramps) design.add_product({{offers[i].parent}, ramp});
  }
  return design;
}

}  // namespace

Grown grow(const Design& design, Frontier frontier, const Values& target, const Rows& rows, Link link) {
  Grown model{design, Regression(design, target, rows, {.link = link, .ridge = ridge, .tolerance = 0.4})};
  model.margins = model.regression.margins(design, rows);
  const double total = deviance(Values(rows.size(), mean(take(target, rows))), target, rows, Link::identity);
  double left = deviance(model.margins, target, rows, link);
  const std::size_t widest = design.width() + std::min(rows.size() / rows_a_feature, max_grown);
  const bool amount = link == Link::identity;

  for (int round = 0; round < max_rounds && total > 0; ++round) {
    const std::size_t width = model.design.width();
    const double noise = amount ? left / std::max(rows.size() / 4.0, 1.0 * rows.size() - width) : 1;
    const Design wider = with_best(offers_at(frontier, model.design, target, rows, model.margins, link),
                                   gain_to_be_tried * noise, model.design);
    Regression regression = model.regression;
    // An amount with little noise needs little shrinking, and the bias of any would stand out.
    const auto kept = regression.extend(wider, target, rows,
                                        {.least_gain = gain_to_join * noise,
                                         .room = widest - width,
                                         .ridge = amount ? left / total / 4 : ridge});
    Design narrower = wider.select(kept);
    Values margins = regression.margins(narrower, rows);
    const double before = std::exchange(left, deviance(margins, target, rows, link));
    if (!(left < before)) break;  // a step can overshoot where chances are near 0 or 1
    model = {std::move(narrower), std::move(regression), std::move(margins)};
    if (before - left < gain_to_go_on * noise || kept.size() == widest) break;
    for (std::size_t feature = width; feature < kept.size(); ++feature) frontier.parents.push_back(feature);
  }
  return model;
}

}  // namespace elsewise
