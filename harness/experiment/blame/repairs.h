#pragma once

#include "harness/experiment/blame/inquiry.h"

namespace elsewise::blame {

/// For a fault that every rerun repeats: finds a set of answers from outside the run that passes, cuts it
/// down until each is needed, and confirms each.
void repair_standing_fault(Inquiry& inquiry, Case& subject);

/// For several causes: tries every way of repairing some and repeating the rest, which gives how they act
/// together, each one's share and the smallest repair.
void weigh_causes(Inquiry& inquiry);

}  // namespace elsewise::blame
