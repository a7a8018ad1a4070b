#include "harness/causal/table/groups.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "harness/causal/table/terms.h"

namespace elsewise {

Groups group_by(const Values& values) {
  const auto key = [&](Row row) { return is_missing(values[row]) ? HUGE_VAL : values[row]; };
  Groups groups;
  std::unordered_map<double, Row> group_of;
  for (Row row = 0; row < values.size(); ++row) {
    if (group_of.try_emplace(key(row)).second) groups.first.push_back(row);
  }
  std::ranges::sort(groups.first, {}, key);
  for (Row group = 0; group < groups.size(); ++group) group_of[key(groups.first[group])] = group;
  groups.of_row.reserve(values.size());
  for (Row row = 0; row < values.size(); ++row) groups.of_row.push_back(group_of[key(row)]);
  return groups;
}

Groups group_by(const Table& table, const std::vector<std::string>& terms) {
  Groups groups{.of_row = Rows(table.size()), .first = {0}};
  for (const std::string& term : terms) {
    const Groups inner = group_by(evaluate(table, term)->values);
    Values combined(table.size());
    for (Row row = 0; row < table.size(); ++row) {
      combined[row] = static_cast<double>(groups.of_row[row] * inner.size() + inner.of_row[row]);
    }
    groups = group_by(combined);
  }
  return groups;
}

std::vector<std::string> group_labels(const Table& table, const std::vector<std::string>& terms,
                                      const Groups& groups) {
  const Table firsts = table.take(groups.first);
  std::vector<std::string> labels(groups.size());
  for (const std::string& term : terms) {
    const auto column = evaluate(firsts, term);
    for (Row group = 0; group < groups.size(); ++group) {
      labels[group] += (labels[group].empty() ? "" : "/") + column->spell(column->values[group]);
    }
  }
  return labels;
}

Groups clusters_of(const Table& table, const std::string& name) {
  if (name.empty()) return {all_rows(table.size()), all_rows(table.size())};
  const Values& values = table.column(name).values;
  Groups clusters = group_by(values);
  for (Row row = 0; row < values.size(); ++row) {
    if (!is_missing(values[row]) || clusters.first[clusters.of_row[row]] == row) continue;
    clusters.of_row[row] = clusters.size();
    clusters.first.push_back(row);
  }
  return clusters;
}

bool has_at_most(const Values& values, std::size_t distinct) {
  std::unordered_set<double> seen;
  return std::ranges::all_of(values, [&](double value) {
    if (!is_missing(value)) seen.insert(value);
    return seen.size() <= distinct;
  });
}

}  // namespace elsewise
