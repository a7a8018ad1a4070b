// The features that terms stand for. A design holds no matrix, only the table's own columns and a recipe for
// each feature, so that ten million rows can be scored a block at a time.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/causal/interval.h"
#include "harness/causal/table/table.h"
#include "harness/causal/table/terms.h"

namespace elsewise {

class Design {
 public:
  static constexpr std::size_t max_width = 1000;

  /// Linear models get an intercept first, no indicator for a category's first level, and for a number with
  /// gaps its mean in them and an indicator. Trees get an indicator for every level, and gaps as they are.
  enum class For { linear, trees };

  Design(const Table& table, const Terms& terms, For use = For::linear);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t width() const { return features_.size(); }
  [[nodiscard]] const std::string& name(std::size_t feature) const { return features_[feature].name; }

  [[nodiscard]] const std::string& term(std::size_t feature) const { return features_[feature].term; }

  /// An earlier feature held within a range, and measured from `zero`.
  struct Piece {
    std::size_t feature = 0;
    Interval range = {-HUGE_VAL, HUGE_VAL};
    double zero = 0;
  };
  /// Adds the product of the pieces as a feature without a name.
  void add_product(std::vector<Piece> pieces) { features_.push_back({.pieces = std::move(pieces)}); }
  /// Adds an earlier feature on another scale: `to[i]` at `from[i]`, straight between and level beyond.
  void add_rescaled(std::size_t feature, const Values& from, const Values& to);
  /// Adds a column that has no gaps.
  void add_column(Column column);

  /// With one feature the same in every row, and so in whatever is made from it.
  [[nodiscard]] Design with_constant(std::size_t feature, double value) const;
  /// With these features alone. Whatever they are made from must keep its place.
  [[nodiscard]] Design select(const std::vector<std::size_t>& features) const;

  /// Writes one feature of these rows to `out`. It must not be made from other features.
  void fill(std::size_t feature, std::span<const Row> rows, std::span<double> out) const;
  /// These rows' features, one feature after another, as Eigen stores a matrix.
  [[nodiscard]] Values matrix(std::span<const Row> rows) const;

 private:
  /// A number, or the indicator of one level; the level may be the missing value.
  struct Part {
    std::shared_ptr<const Column> column;
    std::optional<double> level;
    double filler = missing_value;

    void fill(std::span<const Row> rows, std::span<double> out) const;
  };
  struct Feature {
    std::string name;
    std::vector<Part> parts;  // multiplied; a feature has these or pieces
    std::vector<Piece> pieces;
    std::string term;
    double constant = 1;  // its value if it has neither
    Values slopes;        // if there are any, the pieces are added with these, and to the constant

    /// `matrix` has the earlier features.
    void derive(const double* matrix, std::span<double> out) const;
  };
  static std::vector<Feature> features_of(const Table& table, const std::string& factor, For use,
                                          bool every_level);

  std::size_t size_;
  std::vector<Feature> features_;
};

/// Calls `visit(start, block)` on runs of rows so short that their features stay in the cache.
template <class Visit>
void each_block(std::span<const Row> rows, Visit visit, std::size_t block_rows = 256) {
  for (std::size_t start = 0; start < rows.size(); start += block_rows)
    visit(start, rows.subspan(start, std::min(block_rows, rows.size() - start)));
}

/// Bad input for a number so large that sums of its powers would overflow.
void check_magnitudes(const Column& column);

/// Bad input for a text column that is mostly numbers, since a stray word would turn amounts into categories.
void check_not_spoilt_numbers(const Column& column);

}  // namespace elsewise
