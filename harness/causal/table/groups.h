#pragma once

#include <string>
#include <vector>

#include "harness/causal/table/table.h"

namespace elsewise {

/// A partition of a table's rows: strata, segments or clusters.
struct Groups {
  Rows of_row;  // each row's group, from 0
  Rows first;   // each group's first row

  [[nodiscard]] std::size_t size() const { return first.size(); }
};

/// One group for each distinct value, in rising order; missing values form the last.
Groups group_by(const Values& values);
/// One group for each combination of the terms' values. With no terms, all rows are one group.
Groups group_by(const Table& table, const std::vector<std::string>& terms);

/// Each group's values, as "low" or "low/eu".
std::vector<std::string> group_labels(const Table& table, const std::vector<std::string>& terms,
                                      const Groups& groups);

/// The clusters that a column names; a row without one is its own. With no name, every row is its own.
Groups clusters_of(const Table& table, const std::string& name);

/// True if there are at most this many distinct values, missing ones aside.
bool has_at_most(const Values& values, std::size_t distinct);

}  // namespace elsewise
