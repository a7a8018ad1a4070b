// An imported run is named by what is in it, so importing it again, from another file or in another layout,
// finds the copy that is there. Equal runs within one file stay apart: they are repeated samples, and to
// drop them would bias every rate.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/formats/trajectories/run_builder.h"
#include "harness/run/layout.h"

namespace elsewise {

using Tags = std::map<std::string, std::string>;

enum class Arrival { added, grown, known };

struct ImportedRun {
  RunInfo info;
  CallCounts counts;
  Arrival arrival = Arrival::added;
};

/// Stores the runs of one file, inside the caller's transaction.
class RunWriter final : public RunSink {
 public:
  /// The runs are called `name`, or `name#1`, `name#2` and so on if there are several.
  RunWriter(Store& store, std::string name, Tags tags);

  void add(int run, Step step) override;
  void close(int run, BuiltRun built) override;
  std::vector<ImportedRun> finish();

  /// How many runs were left out for having neither a step nor an outcome.
  [[nodiscard]] int empty_runs() const { return empty_runs_; }

 private:
  struct Closed {
    BuiltRun built;
    Parts parts;
  };

  std::string key_of(const Closed& closed);
  [[nodiscard]] std::string free_name(const std::string& wanted) const;
  void save(Closed& closed, const std::string& name);
  void save_numbered(Closed& closed);

  Store& store_;
  std::string name_;
  Tags tags_;
  std::map<int, StepBundler> open_;
  std::optional<Closed> last_;  // held back until it is known whether it is the only one
  std::map<Hash, int> occurrences_;
  std::vector<ImportedRun> saved_;
  int empty_runs_ = 0;
};

}  // namespace elsewise
