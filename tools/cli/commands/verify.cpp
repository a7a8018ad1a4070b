#include <fmt/format.h>

#include "snapshots/maintenance.h"
#include "support/text.h"
#include "tools/cli/command.h"

namespace elsewise {
namespace {

std::string describe(const Store& store, const Verified& found) {
  if (found.problems.empty()) {
    return fmt::format("{} is sound: {} and {} checked.\n", store.path().string(),
                       counted(found.records, "record"), counted(found.objects, "object"));
  }
  std::string text =
      fmt::format("{} is damaged:\n  {}\n", store.path().string(), fmt::join(found.problems, "\n  "));
  if (found.damaged_records.empty()) return text;
  return text +
         fmt::format(
             "These runs cannot be read in full. To remove them, and keep the rest:\n  elsewise gc {}\n",
             fmt::join(found.damaged_records, " "));
}

Output run(const Arguments& arguments) {
  Store store(arguments.store_path(), Store::Open::existing);
  const Verified found = verify(store);
  return {{{"ok", found.problems.empty()},
           {"records", found.records},
           {"objects", found.objects},
           {"problems", found.problems},
           {"damaged", found.damaged_records}},
          describe(store, found),
          static_cast<int>(found.problems.empty() ? Status::done : Status::failed)};
}

}  // namespace

Command verify_command() {
  return {.name = "verify",
          .summary = "Check everything in the store against its hash",
          .examples = {"elsewise verify", "elsewise verify --store recordings/refund-bug.db"},
          .run = run};
}

}  // namespace elsewise
