#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <map>
#include <span>

#include "harness/causal/table/cell.h"
#include "harness/formats/tables/readers.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

using Record = std::span<const std::string_view>;

/// libcsv, handing over whole records.
class Parser {
 public:
  Parser(char delimiter, std::function<void(Record)> on_record) : on_record_(std::move(on_record)) {
    csv_init(&parser_, CSV_STRICT_FINI);
    csv_set_delim(&parser_, delimiter);
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() { csv_free(&parser_); }

  void feed(std::string_view bytes) {
    csv_parse(&parser_, bytes.data(), bytes.size(), on_field, on_end, this);
    if (error_) std::rethrow_exception(error_);
  }

  /// False if the text ended inside quotes.
  bool finish() {
    // libcsv checks for open quotes only in strict mode, which would also reject a bare quote in a cell.
    csv_set_opts(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    const bool closed = csv_fini(&parser_, on_field, on_end, this) == 0;
    if (error_) std::rethrow_exception(error_);
    return closed;
  }

 private:
  static void on_field(void* bytes, std::size_t size, void* context) {
    auto& self = *static_cast<Parser*>(context);
    self.bytes_.append(static_cast<const char*>(bytes), size);
    self.ends_.push_back(self.bytes_.size());
  }

  static void on_end(int /*terminator*/, void* context) {
    auto& self = *static_cast<Parser*>(context);
    self.fields_.clear();
    std::size_t start = 0;
    for (const std::size_t end : self.ends_) {
      self.fields_.push_back(trim_cell({self.bytes_.data() + start, end - start}));
      start = end;
    }
    try {  // an exception must not cross the C library
      if (!self.error_) self.on_record_(self.fields_);
    } catch (...) {
      self.error_ = std::current_exception();
    }
    self.bytes_.clear();
    self.ends_.clear();
  }

  csv_parser parser_{};
  std::function<void(Record)> on_record_;
  std::string bytes_;
  std::vector<std::size_t> ends_;
  std::vector<std::string_view> fields_;
  std::exception_ptr error_;
};

std::size_t filled(Record record) { return record.size() - std::ranges::count(record, std::string_view()); }

struct Layout {
  char delimiter = ',';
  std::size_t header = 0;    // how many records stand above it
  std::size_t agreeing = 0;  // how many of the first records have the commonest width, if that is over one
};

/// The header is the first record that is about as full as the fullest; a title above it is not.
Layout layout_with(char delimiter, std::string_view opening) {
  constexpr std::size_t sampled_records = 100;
  std::vector<std::pair<std::size_t, std::size_t>> shapes;  // fields, and how many are filled
  Parser parser(delimiter, [&](Record record) {
    if (shapes.size() < sampled_records) shapes.emplace_back(record.size(), filled(record));
  });
  parser.feed(opening);
  parser.feed("\n");

  std::map<std::size_t, std::size_t, std::greater<>> records_of_width;
  std::size_t fullest = 0;
  for (const auto& [fields, full] : shapes) {
    if (fields > 1 && full > 0) ++records_of_width[fields];
    fullest = std::max(fullest, full);
  }
  if (records_of_width.empty()) return {.delimiter = delimiter};
  const auto commonest =
      std::ranges::max_element(records_of_width, {}, [](auto& entry) { return entry.second; });
  const auto header = std::ranges::find_if(shapes, [&](const auto& shape) {
    return shape.second + 1 >= std::min(fullest, commonest->first) &&
           shape.second >= std::min<std::size_t>(2, fullest);
  });
  return {delimiter, static_cast<std::size_t>(header - shapes.begin()), commonest->second};
}

/// A comma is tried last, so that it loses ties: it may be the decimal mark.
Layout layout_of(std::string_view opening) {
  opening = opening.substr(0, 1 << 18);
  Layout best;
  for (const char delimiter : {'\t', ';', '|', ','}) {
    const Layout layout = layout_with(delimiter, opening);
    if (layout.agreeing > best.agreeing) best = layout;
  }
  return best;
}

void add_header(Sheet& sheet, Record record) {
  if (std::ranges::all_of(record, looks_numeric)) {
    throw bad_input("the table's first row holds numbers, not names", "Add a row that names the columns.");
  }
  for (const std::string_view name : record) sheet.columns.emplace_back(std::string(name));
}

void add_row(Sheet& sheet, Record record) {
  std::size_t named = sheet.columns.size();
  while (named > 0 && sheet.columns[named - 1].name().empty()) --named;
  if (record.size() < named || filled(record.subspan(named)) > 0) {
    throw bad_input(fmt::format("row {} has {}, but the header names {}: {}", sheet.columns[0].size() + 1,
                                counted(record.size(), "cell"), named,
                                excerpt(fmt::format("{}", fmt::join(record, " | ")), 60)),
                    "Quote a cell that holds the delimiter, and remove notes below the table.");
  }
  for (std::size_t i = 0; i < sheet.columns.size(); ++i) sheet.columns[i].add(i < named ? record[i] : "");
}

/// Files that were joined end to end have their header again.
bool repeats_header(const Sheet& sheet, Record record) {
  return std::ranges::equal(record, sheet.columns, {}, {}, &Cells::name);
}

}  // namespace

Sheet read_delimited(const Pieces& next) {
  std::string_view piece = next();
  if (piece.starts_with("sep=")) piece.remove_prefix(std::min(piece.find('\n'), piece.size()));
  const Layout layout = layout_of(piece);
  Sheet sheet{.semicolons = layout.delimiter == ';'};
  std::size_t records = 0;
  Parser parser(layout.delimiter, [&](Record record) {
    if (records++ < layout.header || filled(record) == 0) return;
    if (sheet.columns.empty()) return add_header(sheet, record);
    if (!repeats_header(sheet, record)) add_row(sheet, record);
  });
  for (; !piece.empty(); piece = next()) parser.feed(piece);
  if (!parser.finish()) {
    const std::size_t rows = sheet.columns.empty() ? 0 : sheet.columns[0].size();
    throw bad_input(fmt::format("a quote in row {} is never closed", rows + 1));
  }
  std::erase_if(sheet.columns, [](const Cells& cells) { return cells.name().empty(); });
  return sheet;
}

}  // namespace elsewise
