// What --where and --adjust take.
#include "harness/causal/table/rows.h"
#include "harness/causal/table/terms.h"
#include "tests/fuzz/target.h"

void elsewise::fuzzing::try_input(std::string_view bytes) {
  static const Table table({{"x", {0, 2.5, missing_value}}, text_column("y", {"a", "", "b"})});
  if (bytes.starts_with('?')) return void(filter(table, bytes.substr(1)));
  const Terms terms = split_terms(table, {std::string(bytes)});
  columns_in(table, terms);
  for (const std::string& term : terms) {
    for (const std::string& factor : factors_of(table, term)) evaluate(table, factor);
  }
}
