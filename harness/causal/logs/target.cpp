#include "harness/causal/logs/target.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/causal/table/rows.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

Values sizes_of(const Groups& groups) {
  Values sizes(groups.size());
  for (const Row group : groups.of_row) ++sizes[group];
  return sizes;
}

std::map<std::string, double> shares_in(const Table& sample, const Terms& terms) {
  const Groups parts = group_by(sample, terms);
  const auto labels = group_labels(sample, terms, parts);
  const Values sizes = sizes_of(parts);
  std::map<std::string, double> shares;
  for (Row part = 0; part < parts.size(); ++part) shares[labels[part]] = sizes[part] / sample.size();
  return shares;
}

Error not_in_log(const Target& target, const std::string& label, const std::vector<std::string>& labels) {
  return refusal(fmt::format("the target has {} = {}, and no usable row of the log does",
                             fmt::join(target.terms, "/"), label),
                 suggest(label, labels));
}

}  // namespace

std::map<std::string, double> target_shares(const Target& target, const Table& table) {
  if (target.sample) return shares_in(*target.sample, target.terms);
  double total = 0;
  for (const auto& [label, share] : target.shares) total += share;
  if (std::abs(total - 1) > 0.011 && std::abs(total - 100) > 1.1) {
    throw bad_input(fmt::format("the target's shares add up to {:g}", total),
                    "They must add up to 1 or to 100.");
  }
  const auto column = target.terms.size() == 1 ? evaluate(table, target.terms[0]) : nullptr;
  std::map<std::string, double> shares;
  for (const auto& [label, share] : target.shares) {
    const auto value = column ? value_in(*column, label) : std::nullopt;
    if (share > 0) shares[value ? column->spell(*value) : label] += share / total;
  }
  return shares;
}

Table within_target(const Target& target, const Table& table) {
  const auto shares = target_shares(target, table);
  const Groups parts = group_by(table, target.terms);
  const auto labels = group_labels(table, target.terms, parts);
  for (const auto& [label, share] : shares) {
    if (std::ranges::count(labels, label) == 0) throw not_in_log(target, label, labels);
  }
  return table.take(
      rows_where(table.size(), [&](Row row) { return shares.contains(labels[parts.of_row[row]]); }));
}

Values tilt_to(const Target& target, const Table& table, const Groups& parts) {
  auto shares = target_shares(target, table);
  const auto labels = group_labels(table, target.terms, parts);
  Values tilts = sizes_of(parts);
  for (Row part = 0; part < parts.size(); ++part) {
    tilts[part] = shares.extract(labels[part]).mapped() * table.size() / tilts[part];
  }
  if (!shares.empty()) throw not_in_log(target, shares.begin()->first, labels);
  return take(tilts, parts.of_row);
}

}  // namespace elsewise
