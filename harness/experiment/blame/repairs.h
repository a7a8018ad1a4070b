#pragma once

#include "harness/experiment/blame/inquiry.h"

namespace elsewise::blame {

/// For a run that always fails: finds a set of candidate answers that passes, cuts it down until each is
/// needed, and confirms each.
void repair_standing_fault(Inquiry& inquiry, const std::vector<std::vector<Pin>>& candidates);

/// For several causes: tries every way of repairing some and repeating the rest, which gives how they act
/// together, each one's share and the smallest repair.
void weigh_causes(Inquiry& inquiry);

}  // namespace elsewise::blame
