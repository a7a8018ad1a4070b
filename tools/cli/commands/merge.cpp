#include <fmt/format.h>

#include "snapshots/maintenance.h"
#include "support/text.h"
#include "tools/cli/command.h"

namespace elsewise {
namespace {

Output run(const Arguments& arguments) {
  const std::vector<std::string> sources = arguments.texts("STORE");
  // A mistyped name is found before anything is written.
  for (const std::string& source : sources) const Store opens(source, Store::Open::existing);

  Store store(arguments.store_path(), Store::Open::or_create);
  Copied copied;
  for (const std::string& source : sources) {
    Store from(source, Store::Open::existing);
    copied += merge(from, store);
  }
  return {{{"records", copied.records}, {"objects", copied.objects}, {"already_there", copied.already_there}},
          fmt::format("Added {} and {} to {}; {} already there.\n", counted(copied.records, "record"),
                      counted(copied.objects, "object"), store.path().string(), copied.already_there)};
}

}  // namespace

Command merge_command() {
  return {.name = "merge",
          .summary = "Add the runs and experiments of other stores to this one",
          .examples = {"elsewise merge colleague.db", "elsewise merge shard-*.db --store all.db"},
          .options = {{.name = "STORE", .help = "A store to copy from", .required = true, .repeats = true}},
          .run = run};
}

}  // namespace elsewise
