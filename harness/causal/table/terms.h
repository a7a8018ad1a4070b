// The notation for covariates. A term is one factor, or a product of factors written a:b. A factor is a
// column's name, C(x) for x as categories, I(x**2) for a power, I(x>=5) for a condition, log(x), or
// cut(x,10,20) for bands. A column whose own name looks like any of these is still that column.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "harness/causal/table/table.h"

namespace elsewise {

using Terms = std::vector<std::string>;

/// The terms in lists such as "a,b" or "a + C(b)".
Terms split_terms(const Table& table, const std::vector<std::string>& lists);

inline Terms joined_terms(Terms first, const Terms& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Terms factors_of(const Table& table, const std::string& term);

/// A factor's values.
std::shared_ptr<const Column> evaluate(const Table& table, const std::string& factor);

/// The columns that the terms are made from, each once.
std::vector<std::string> columns_in(const Table& table, const Terms& terms);

}  // namespace elsewise
