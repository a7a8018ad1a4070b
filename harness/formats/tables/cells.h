// Readers only cut a file into cells. What a column holds is decided afterwards, from all its cells and by
// one set of rules, so every format gives the same table and no early row can mislead a guess.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/causal/table/table.h"

namespace elsewise {

/// One column's cells as text, packed into less room than their numbers will take.
class Cells {
 public:
  explicit Cells(std::string name) : name_(std::move(name)) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Spaces around a cell are dropped.
  void add(std::string_view cell);
  void pad_to(std::size_t size);

  /// Visits cells until `visit` returns false, and says whether it never did.
  template <class Visit>
  bool all(Visit visit) const {
    for (const char* at = bytes_.data(); at != bytes_.data() + bytes_.size();) {
      const std::string_view cell(at);
      if (!visit(cell)) return false;
      at += cell.size() + 1;
    }
    return true;
  }

 private:
  std::string name_;
  std::string bytes_;  // each cell ends in a NUL
  std::size_t size_ = 0;
};

struct Sheet {
  std::vector<Cells> columns;
  bool semicolons = false;  // which suggests decimal commas
};

/// Without spaces at either end, no-break spaces included.
std::string_view trim_cell(std::string_view cell);

Table typed_table(Sheet sheet, std::optional<char> decimal_mark);

}  // namespace elsewise
