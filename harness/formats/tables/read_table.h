#pragma once

#include <optional>
#include <string>

#include "harness/causal/table/table.h"

namespace elsewise {

struct TableSource {
  std::string path;                  // "-" is standard input
  std::string table;                 // of a SQLite file; needed only if it has several
  std::optional<char> decimal_mark;  // '.' or ','; needed only where the file leaves it open
};

/// Reads delimited text, JSON Lines or a SQLite table, told apart by their first bytes.
Table read_table(const TableSource& source);

}  // namespace elsewise
