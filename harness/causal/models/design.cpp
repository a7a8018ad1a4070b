#include "harness/causal/models/design.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/causal/table/cell.h"
#include "harness/causal/table/groups.h"
#include "support/error.h"

namespace elsewise {
namespace {

double mean_of_present(const Values& values) {
  double sum = 0;
  double count = 0;
  for (const double value : values) {
    if (is_missing(value)) continue;
    sum += value;
    ++count;
  }
  return count > 0 ? sum / count : 0;
}

void check_width(std::size_t width, const std::string& term) {
  if (width <= Design::max_width) return;
  throw bad_input(fmt::format("with '{}' a model would have {} features; the limit is {}", term, width,
                              Design::max_width),
                  "An identifier belongs in --cluster, or alone in --adjust to compare within it.");
}

}  // namespace

void check_magnitudes(const Column& column) {
  constexpr double largest = 1e30;
  for (const double value : column.values) {
    if (std::abs(value) > largest)
      throw bad_input(fmt::format("'{}' holds {}; the limit is {}", column.name, value, largest));
  }
}

void check_not_spoilt_numbers(const Column& column) {
  const std::size_t numeric = std::ranges::count_if(column.levels, looks_numeric);
  if (numeric < 5 || numeric * 5 < column.levels.size() * 4) return;
  try {
    static_cast<void>(column.numbers());
  } catch (const Error& error) {
    throw bad_input(error.what(),
                    fmt::format("{} For categories, write C({}).", error.remedy(), column.name));
  }
}

std::vector<Design::Feature> Design::features_of(const Table& table, const std::string& factor, For use,
                                                 bool every_level) {
  const auto column = evaluate(table, factor);
  if (table.has(factor)) check_not_spoilt_numbers(*column);
  check_magnitudes(*column);
  const auto indicator = [&](double level) {
    return Feature{fmt::format("{}={}", column->name, column->spell(level)), {{column, level}}};
  };
  std::vector<Feature> features;
  if (column->is_text()) {
    const Rows firsts = group_by(column->values).first;
    check_width(firsts.size(), factor);
    for (std::size_t level = every_level ? 0 : 1; level < firsts.size(); ++level) {
      features.push_back(indicator(column->values[firsts[level]]));
    }
  } else if (use == For::linear && std::ranges::any_of(column->values, is_missing)) {
    features = {{factor, {{column, std::nullopt, mean_of_present(column->values)}}},
                indicator(missing_value)};
  } else {
    features = {{factor, {{column}}}};
  }
  return features;
}

Design::Design(const Table& table, const Terms& terms, For use) : size_(table.size()) {
  if (use == For::linear) features_.push_back({"intercept", {}});
  for (const std::string& term : terms) {
    const Terms factors = factors_of(table, term);
    std::vector<Feature> products = {{.term = term}};
    for (const std::string& factor : factors) {
      // A product keeps every level, as it may come without its factors; fits ignore what is redundant.
      const auto features = features_of(table, factor, use, use == For::trees || factors.size() > 1);
      check_width(width() + products.size() * features.size(), term);
      std::vector<Feature> longer;
      for (const Feature& product : products) {
        for (const Feature& feature : features) {
          Feature& next = longer.emplace_back(product);
          next.name += (next.name.empty() ? "" : ":") + feature.name;
          next.parts.push_back(feature.parts.front());
        }
      }
      products = std::move(longer);
    }
    features_.insert(features_.end(), products.begin(), products.end());
  }
}

void Design::Part::fill(std::span<const Row> rows, std::span<double> out) const {
  const auto write = [&, values = column->values.data()](auto function) {
    for (std::size_t i = 0; i < rows.size(); ++i) out[i] = function(values[rows[i]]);
  };
  if (!level) {
    write([gap = filler](double value) { return is_missing(value) ? gap : value; });
  } else if (is_missing(*level)) {
    write(is_missing);
  } else {
    write([wanted = *level](double value) { return value == wanted; });
  }
}

void Design::add_rescaled(std::size_t feature, const Values& from, const Values& to) {
  Feature& added = features_.emplace_back(Feature{.constant = to.front()});
  for (std::size_t i = 1; i < from.size(); ++i) {
    added.pieces.push_back({feature, {from[i - 1], from[i]}, from[i - 1]});
    added.slopes.push_back((to[i] - to[i - 1]) / (from[i] - from[i - 1]));
  }
}

void Design::add_column(Column column) {
  features_.push_back({column.name, {{std::make_shared<const Column>(std::move(column))}}});
}

Design Design::with_constant(std::size_t feature, double value) const {
  Design changed = *this;
  changed.features_[feature] = {.constant = value};
  return changed;
}

Design Design::select(const std::vector<std::size_t>& features) const {
  Design narrower = *this;
  narrower.features_.clear();
  for (const std::size_t feature : features) narrower.features_.push_back(features_[feature]);
  return narrower;
}

void Design::Feature::derive(const double* matrix, std::span<double> out) const {
  std::ranges::fill(out, constant);
  for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
    const auto [feature, range, zero] = pieces[piece];
    const double* values = matrix + feature * out.size();
    const auto at = [&](std::size_t i) {
      return std::min(std::max(values[i], range.low), range.high) - zero;
    };
    if (slopes.empty()) {
      for (std::size_t i = 0; i < out.size(); ++i) out[i] *= at(i);
    } else {
      const double slope = slopes[piece];
      for (std::size_t i = 0; i < out.size(); ++i) out[i] += slope * at(i);
    }
  }
}

void Design::fill(std::size_t feature, std::span<const Row> rows, std::span<double> out) const {
  const std::vector<Part>& parts = features_[feature].parts;
  if (parts.empty()) return void(std::ranges::fill(out, features_[feature].constant));
  parts.front().fill(rows, out);
  Values next(parts.size() > 1 ? rows.size() : 0);
  for (std::size_t i = 1; i < parts.size(); ++i) {
    parts[i].fill(rows, next);
    std::ranges::transform(out, next, out.begin(), std::multiplies());
  }
}

Values Design::matrix(std::span<const Row> rows) const {
  Values matrix(rows.size() * width());
  for (std::size_t feature = 0; feature < width(); ++feature) {
    const auto out = std::span(matrix).subspan(feature * rows.size(), rows.size());
    if (features_[feature].pieces.empty()) {
      fill(feature, rows, out);
    } else {
      features_[feature].derive(matrix.data(), out);
    }
  }
  return matrix;
}

}  // namespace elsewise
