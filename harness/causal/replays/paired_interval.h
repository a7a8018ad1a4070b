// The interval for a difference of paired proportions at a number of pairs chosen in advance.
//
// It keeps every difference that Tango's score test does not reject. The normal approximation to that test
// fails where agents live, with few discordant pairs or a near-total effect, so the score's distribution is
// summed exactly, at whichever plausible share of discordant pairs is kindest to the difference being tested.
#pragma once

#include "harness/causal/interval.h"

namespace elsewise {

struct Discordance {
  int helped = 0;
  int harmed = 0;
  int pairs = 0;
};

Interval paired_interval(const Discordance& seen, double level);

}  // namespace elsewise
