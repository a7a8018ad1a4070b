// Runs as a table, one row a run. Unlike a table from a file, it knows when each column was settled, and so
// can refuse to adjust for what the treatment itself may have caused.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/causal/table/table.h"

namespace elsewise {

struct Run;
struct RunInfo;
class Store;

class RunTable {
 public:
  RunTable(Store& store, const std::vector<RunInfo>& runs);

  [[nodiscard]] Table table() const;
  /// Each row's run.
  [[nodiscard]] const std::vector<std::string>& ids() const { return columns_.front().cells; }
  /// No cell of it is taken for a formula by a spreadsheet.
  [[nodiscard]] std::string csv() const;

  /// Refuses unless every one of `covariates` was settled before the columns that make up the treatment.
  void require_settled_before(const std::vector<std::string>& covariates,
                              const std::vector<std::string>& treatment) const;
  /// True for a column that is known before a run starts, such as a tag.
  [[nodiscard]] bool is_settled_at_start(const std::string& name) const;

 private:
  /// For a flag of one run: the step that raised it, and the last step that could have. 0 for none.
  struct Steps {
    int first = 0;
    int last = 0;
  };
  struct RunColumn {
    std::string name;
    bool at_start = false;
    std::vector<std::string> cells;
    std::vector<Steps> steps;
  };

  /// Adds the column, with `usual` in every cell, if it is new.
  RunColumn& column(const std::string& name, bool at_start, const std::string& usual = {});
  [[nodiscard]] const RunColumn* find(const std::string& name) const;
  [[nodiscard]] bool precedes(const RunColumn& covariate, const RunColumn& treatment) const;
  void add_run(const Run& run);
  void add_tools(const Run& run);
  void add_tags(const std::vector<RunInfo>& runs);

  std::size_t size_ = 0;
  std::size_t row_ = 0;
  std::vector<RunColumn> columns_;
  std::map<std::string, std::size_t> positions_;
};

/// The runs that happened by themselves, oldest first: recordings and imported runs, but no reruns.
std::vector<RunInfo> original_runs(Store& store);

}  // namespace elsewise
