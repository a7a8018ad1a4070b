#include "harness/formats/tables/read_table.h"

#include <fmt/format.h>

#include <cstdio>
#include <memory>

#include "harness/formats/tables/readers.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

Sheet read_sheet(const TableSource& source) {
  const bool piped = source.path == "-";
  const std::unique_ptr<FILE, int (*)(FILE*)> opened(piped ? nullptr : std::fopen(source.path.c_str(), "rbe"),
                                                     std::fclose);
  FILE* file = piped ? stdin : opened.get();
  if (file == nullptr) throw system_error(fmt::format("open '{}'", source.path));
  std::string buffer(1 << 20, '\0');
  const auto read = [&] {
    const std::size_t size = std::fread(buffer.data(), 1, buffer.size(), file);
    if (std::ferror(file) != 0) throw system_error(fmt::format("read '{}'", source.path));
    return std::string_view(buffer.data(), size);
  };

  std::string_view opening = read();
  if (!piped && opening.starts_with("SQLite format 3")) return read_sqlite(source.path, source.table);
  if (opening.substr(0, 4096).find('\0') != std::string_view::npos) {
    throw bad_input(
        fmt::format("'{}' is not UTF-8 text: it may be UTF-16, a workbook or an archive", source.path),
        "Save it as \"CSV UTF-8\". For Parquet, pass a DataFrame to the Python package.");
  }
  if (!source.table.empty())
    throw bad_input(fmt::format("--table is for SQLite files, and '{}' is not one", source.path));
  if (constexpr std::string_view mark = "\xEF\xBB\xBF"; opening.starts_with(mark))
    opening.remove_prefix(mark.size());

  const std::string_view text = trim(opening);
  const bool is_json = trim(text.substr(text.starts_with('[') ? 1 : 0)).starts_with('{');
  const Pieces next = [&] { return opening.empty() ? read() : std::exchange(opening, {}); };
  return is_json ? read_json_lines(next) : read_delimited(next);
}

}  // namespace

Table read_table(const TableSource& source) {
  Table table = typed_table(read_sheet(source), source.decimal_mark);
  if (table.size() == 0) {
    throw bad_input(
        fmt::format("{} has no rows", source.path == "-" ? "standard input" : "'" + source.path + "'"));
  }
  return table;
}

}  // namespace elsewise
