#include "harness/run/request.h"
#include "support/json_span.h"
#include "tests/fuzz/target.h"

void elsewise::fuzzing::try_input(std::string_view bytes) {
  require(JsonSpan::parse(json_quote(bytes)).is_string());
  require(RequestBody(cut_body(bytes, "messages"), RequestBody()).equals(bytes));
  const JsonSpan json = JsonSpan::parse(bytes);
  if (!json) return;
  require(static_cast<bool>(JsonSpan::parse(canonical(json))));
  require(JsonSpan::parse(with_member(json, "a", "1"))["a"].integer() == 1);
  require(!JsonSpan::parse(without_member(json, "a"))["a"]);
}
