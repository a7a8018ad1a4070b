// Looks for what a fit has left, among the products of a parent feature and a ramp along an axis. Sums by bin
// judge every knot in one pass over the rows. They allow only for the parent and its product with the axis,
// not for the whole model, so the result is a short list and not a verdict.
#pragma once

#include <vector>

#include "harness/causal/models/regression.h"

namespace elsewise {

/// Features of a design, all of about unit size.
struct Frontier {
  std::vector<std::size_t> axes;
  std::vector<std::size_t> parents;
};

/// The best ramps for one parent on one axis: the whole axis, a bend from either side, and perhaps a step.
struct Offer {
  double gain = 0;  // roughly what they would take off the deviance
  std::size_t parent = 0;
  std::vector<Design::Piece> ramps;
};

/// Best first. `margins` are the fit's, one for each of `rows`.
std::vector<Offer> offers_at(const Frontier& frontier, const Design& design, const Values& target,
                             const Rows& rows, const Values& margins, Link link);

}  // namespace elsewise
