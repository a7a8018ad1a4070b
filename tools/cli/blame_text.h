#pragma once

#include <string>

#include "harness/experiment/blame/report.h"

namespace elsewise {

/// The verdict, the curve, each guilty step beside what passing reruns did, what to do next, and the cost.
std::string blame_text(const blame::Report& report);

}  // namespace elsewise
