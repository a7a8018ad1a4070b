#include "harness/formats/trajectories/reader.h"
#include "tests/fuzz/target.h"

namespace elsewise {
namespace {

struct Discard final : RunSink {
  void add(int /*run*/, Step /*step*/) override {}
  void close(int /*run*/, BuiltRun /*built*/) override {}
};

}  // namespace

void fuzzing::try_input(std::string_view bytes) {
  Discard sink;
  Problems problems;
  Secrets secrets;
  read_runs(as_file(bytes), sink, problems, secrets);
}

}  // namespace elsewise
