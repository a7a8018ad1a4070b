#include <fmt/format.h>

#include <unordered_map>

#include "harness/formats/tables/readers.h"
#include "support/error.h"
#include "support/json_span.h"
#include "support/text.h"

namespace elsewise {
namespace {

class Collector {
 public:
  void add_row(JsonSpan object, std::string_view text) {
    if (!object.is_object()) {
      throw bad_input(fmt::format("row {} is not a JSON object: {}", rows_ + 1, excerpt(text, 60)),
                      "Write one whole object on each line.");
    }
    add_members(object, "");
    ++rows_;
  }

  Sheet finish() && {
    for (Cells& cells : sheet_.columns) cells.pad_to(rows_);
    return std::move(sheet_);
  }

 private:
  void add_members(JsonSpan object, const std::string& prefix) {
    for (const auto& [key, value] : object.members()) {
      const std::string name = prefix + key.text();
      if (value.is_object()) {
        add_members(value, name + ".");
        continue;
      }
      Cells& cells = column(name);
      if (cells.size() > rows_) throw bad_input(fmt::format("row {} has '{}' twice", rows_ + 1, name));
      cells.pad_to(rows_);
      cells.add(value.text());
    }
  }

  Cells& column(const std::string& name) {
    constexpr std::size_t max_columns = 10'000;
    const auto [entry, added] = places_.try_emplace(name, sheet_.columns.size());
    if (added) sheet_.columns.emplace_back(name);
    if (places_.size() > max_columns) {
      throw bad_input(fmt::format("the objects have more than {} different members", max_columns),
                      "Keep only the members that the question needs.");
    }
    return sheet_.columns[entry->second];
  }

  Sheet sheet_;
  std::unordered_map<std::string, std::size_t> places_;
  std::size_t rows_ = 0;
};

}  // namespace

Sheet read_json_lines(const Pieces& next) {
  Collector collector;
  const auto add_line = [&](std::string_view line) {
    if (!trim(line).empty()) collector.add_row(JsonSpan::parse(line), line);
  };
  std::string pending(next());
  const bool is_array = trim(pending).starts_with('[');
  for (std::string_view piece = next();; piece = next()) {
    pending += piece;
    std::size_t start = 0;
    for (std::size_t end = 0; !is_array && (end = pending.find_first_of("\r\n", start)) != std::string::npos;
         start = end + 1) {
      add_line(std::string_view(pending).substr(start, end - start));
    }
    pending.erase(0, start);
    if (piece.empty()) break;
  }
  if (is_array) {
    const JsonSpan array = JsonSpan::parse(pending);
    if (!array)
      throw bad_input("the table is not valid JSON", "Give an array of objects, or one on each line.");
    for (const JsonSpan item : array.items()) collector.add_row(item, item.raw());
  } else {
    add_line(pending);
  }
  return std::move(collector).finish();
}

}  // namespace elsewise
