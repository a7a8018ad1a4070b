#include "harness/dialects/dialect.h"
#include "tests/fuzz/target.h"

void elsewise::fuzzing::try_input(std::string_view bytes) {
  const JsonSpan json = JsonSpan::parse(bytes);
  const auto stays_json = [&](const std::optional<std::string>& edited) {
    require(!json.is_object() || !edited || JsonSpan::parse(*edited));
  };
  for (const char* name : {"chat", "responses", "anthropic", "gemini"}) {
    const Dialect& dialect = *dialect_named(name);
    std::ignore = dialect.read_reply(bytes);
    std::ignore = dialect.ends_stream(bytes);
    std::ignore = dialect.read_envelope("/", json);
    std::ignore = dialect.read_item(json);
    stays_json(dialect.with_result(json, 0, "x", true));
    stays_json(dialect.with_system(json, [](std::string_view) { return "x"; }));
    stays_json(dialect.without_thinking(json));
    stays_json(
        dialect.rebuild(json, [&](auto) { return EarlierCall{std::string(bytes), std::string(bytes)}; }));
  }
}
