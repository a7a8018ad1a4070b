#include <fmt/format.h>

#include "harness/run/run_store.h"
#include "snapshots/maintenance.h"
#include "support/text.h"
#include "tools/cli/command.h"

namespace elsewise {
namespace {

/// A whole id is taken as it is, so that it can also name an experiment or a run too damaged to be read.
std::string id_of(Store& store, const std::string& typed) {
  return has_record(store, typed) ? typed : find_run(store, typed).id;
}

Output run(const Arguments& arguments) {
  Store store(arguments.store_path(), Store::Open::alone);
  CollectOptions options{.trials = arguments.has("--trials")};
  for (const std::string& typed : arguments.texts("RUN")) options.remove.push_back(id_of(store, typed));
  const Collected removed = collect(store, options);
  return {{{"records", removed.records},
           {"objects", removed.objects},
           {"bytes_before", removed.bytes_before},
           {"bytes_after", removed.bytes_after}},
          fmt::format("Removed {} and {}. The store went from {:.2f} MB to {:.2f} MB.\n",
                      counted(removed.records, "record"), counted(removed.objects, "object"),
                      removed.bytes_before / 1e6, removed.bytes_after / 1e6)};
}

}  // namespace

Command gc_command() {
  return {
      .name = "gc",
      .summary = "Remove runs, and free the space that no remaining run needs",
      .examples = {"elsewise gc", "elsewise gc --trials", "elsewise gc old-attempt 3f9c"},
      .options = {{.name = "RUN", .help = "A run to remove, with all its forks and trials", .repeats = true},
                  {.name = "--trials", .help = "Remove every trial that no fork was made from"}},
      .run = run};
}

}  // namespace elsewise
