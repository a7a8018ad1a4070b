// Reads a log, and exports whatever runs come of it.
#include <nlohmann/json.hpp>

#include "harness/formats/trajectories/export.h"
#include "harness/formats/trajectories/reader.h"
#include "tests/fuzz/target.h"

namespace elsewise {
namespace {

class Exporter final : public RunSink {
  void add(int run, Step step) override { steps_[run].push_back(std::move(step)); }

  void close(int run, BuiltRun built) override {
    built.run.steps = std::move(steps_[run]);
    number_steps(built.run.steps);
    dump(otlp_resource_spans(built.run));
    dump(atif_trajectory(built.run));
  }

  std::map<int, std::vector<Step>> steps_;
};

}  // namespace

void fuzzing::try_input(std::string_view bytes) {
  Exporter sink;
  Problems problems;
  Secrets secrets;
  read_runs(as_file(bytes), sink, problems, secrets);
}

}  // namespace elsewise
