#include "harness/formats/trajectories/reader.h"

#include <algorithm>
#include <array>

#include "support/text.h"

namespace elsewise {
namespace {

/// The particular come before the general: many formats have a `messages` member.
constexpr std::array readers = {
    &atif_reader,           &cassette_reader,     &claude_code_reader, &codex_reader,     &inspect_reader,
    &mini_swe_agent_reader, &spans_reader,        &swe_agent_reader,   &tau_bench_reader, &tau2_reader,
    &call_log_reader,       &conversation_reader, &message_list_reader};

bool is_yaml_cassette(std::string_view head) {
  if (head.starts_with("\xEF\xBB\xBF")) head.remove_prefix(3);
  return std::ranges::any_of(split(head.substr(0, 4096), '\n'), [](const std::string& line) {
    return line.starts_with("interactions:") || line.starts_with("http_interactions:");
  });
}

}  // namespace

bool read_runs(const fs::path& path, RunSink& sink, Problems& problems, Secrets& secrets) {
  Records records(path, problems);
  const Reading in{records, sink, problems, secrets};
  if (records.head().starts_with("PK\3\4")) return read_inspect_archive(path, in);
  if (is_yaml_cassette(records.head())) {
    read_yaml_cassette(in);
    return true;
  }
  bool recognised = false;
  while (const Fields* record = records.peek()) {
    const auto* reader =
        std::ranges::find_if(readers, [&](const Reader* r) { return r->recognises(*record); });
    if (reader == readers.end()) {
      in.problem("not a record of any known format");
      records.pop();
    } else {
      recognised = true;
      (*reader)->read(*record, in);
    }
  }
  return recognised;
}

}  // namespace elsewise
