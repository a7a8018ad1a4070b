// Once one cause is confirmed, looks for others. Each kind hides in its own way, so each has a cheap screen,
// and a run with a single cause pays only for the screens.
#pragma once

#include "harness/experiment/blame/inquiry.h"

namespace elsewise::blame {

/// Later steps at which the chance of failure rises again.
void find_later_causes(Inquiry& inquiry);
/// Earlier steps that the known causes need, or that made them likely.
void find_earlier_causes(Inquiry& inquiry);

}  // namespace elsewise::blame
