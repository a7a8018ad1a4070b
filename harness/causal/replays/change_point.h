// Where a failure rate jumps, and where to look next.
//
// The model is deliberately crude: one rate before the jump, and from there on a higher one that is level or
// climbs to certainty. Real curves do much else, so this only steers a search. Nothing that is reported as
// confirmed rests on it.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace elsewise {

/// One place on the curve.
struct ForkSite {
  double place = 0;  // from 0 at the start of the run to 1 at its end
  int failed = 0;
  int passed = 0;
  double cost = 1;       // of one more trial here
  double suspicion = 1;  // the prior weight of a jump on arriving here; the first site's is ignored
};

/// One site's standing as the place of the jump.
struct Jump {
  double chance = 0;  // given that there is a jump
  double before = 0;  // the expected failure rates on either side, if it is here
  double after = 0;
  double slope = 0;  // of the rate from there on
};

struct ChangePoint {
  std::vector<Jump> jumps;  // one a site
  double flat = 1;          // the chance that there is no jump at all

  [[nodiscard]] std::size_t likeliest() const;
};

ChangePoint locate_change(std::span<const ForkSite> sites);

/// The site where one more trial says most about the place of the jump, for its cost.
std::size_t most_telling(std::span<const ForkSite> sites, const ChangePoint& belief);

}  // namespace elsewise
