#include "harness/run/recording_file.h"

#include <array>
#include <fstream>

#include "harness/run/run_store.h"
#include "snapshots/maintenance.h"

namespace elsewise {

bool is_store_file(const fs::path& path) {
  std::array<char, 72> bytes{};  // SQLite's header, to the end of its application id
  if (fs::is_regular_file(path)) std::ifstream(path, std::ios::binary).read(bytes.data(), bytes.size());
  const std::string_view header(bytes.data(), bytes.size());
  return header.starts_with("SQLite format 3") && header.ends_with("Else");
}

void write_recording(Store& store, const std::vector<std::string>& ids, const fs::path& path) {
  // Objects never change, so the variables are dropped in a copy, and what is still needed is copied again.
  const TemporaryFolder folder;
  Store stripped(folder.path() / "stripped.db", Store::Open::or_create);
  copy_records(store, stripped, ids);
  for (const Record& record : stripped.find({})) {
    Run run = load_run(stripped, record.id);
    run.launch.variables.clear();
    save_header(stripped, run);
  }
  Store file(path, Store::Open::or_create);
  copy_records(stripped, file, ids);
}

}  // namespace elsewise
