#pragma once

#include <map>
#include <string>

#include "harness/causal/logs/question.h"
#include "harness/causal/table/groups.h"

namespace elsewise {

/// The shares that are not zero, under the table's own spelling of their labels, adding up to 1.
std::map<std::string, double> target_shares(const Target& target, const Table& table);

/// The rows of the kinds that the target has.
Table within_target(const Target& target, const Table& table);

/// For each row, its part's share of the target over its share of the table. Refuses if the table lacks a
/// part.
Values tilt_to(const Target& target, const Table& table, const Groups& parts);

}  // namespace elsewise
