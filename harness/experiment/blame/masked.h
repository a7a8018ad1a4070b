// A second fault that would have failed the run by itself leaves no rise, since the first already had.
//
// It shows when the first is repaired and the second is made to happen. But so does every later step that
// only passes the first fault on, such as a final answer that quotes a wrong figure. A step is therefore
// tried only if it went wrong of its own accord: a tool whose very call gives other results with the first
// fault in place, or a model that does the same thing without it.
#pragma once

#include "harness/experiment/blame/inquiry.h"

namespace elsewise::blame {

void find_masked_causes(Inquiry& inquiry);

}  // namespace elsewise::blame
