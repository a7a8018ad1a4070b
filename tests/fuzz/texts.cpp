// The small readers: of what moves between runs, of .env files, of an MCP server's stream, and of steps'
// names.
#include "harness/doors/mcp/http_wire.h"
#include "harness/replay/session/volatile_text.h"
#include "harness/replay/workspace_secrets.h"
#include "harness/run/run.h"
#include "tests/fuzz/target.h"

void elsewise::fuzzing::try_input(std::string_view bytes) {
  const std::string_view first = bytes.substr(0, bytes.size() / 2);
  const std::string_view second = bytes.substr(first.size());
  without_volatile(bytes);
  has_another_fixed_date(first, second);
  first_difference(first, second);

  const fs::path folder = as_file("").parent_path();
  write_file(folder / ".env", bytes);
  dotenv_of(folder);

  mcp::EventStream halves;
  std::vector<std::string> events = halves.feed(first);
  for (std::string& event : halves.feed(second)) events.push_back(std::move(event));
  require(events == mcp::EventStream().feed(bytes));

  Selector::parse(bytes);
}
