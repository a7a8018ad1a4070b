#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "harness/formats/tables/cells.h"

namespace elsewise {

/// Gives a file's next bytes, valid until the next call, and nothing at its end. The first piece is the
/// whole file or at least a megabyte.
using Pieces = std::function<std::string_view()>;

Sheet read_delimited(const Pieces& next);
/// One object a line, or one array of objects. Nested members become columns named like "usage.tokens".
Sheet read_json_lines(const Pieces& next);
Sheet read_sqlite(const std::string& path, std::string table);

}  // namespace elsewise
