// The options of `estimate` that make up a question, and the seam for further ways to answer one.
#pragma once

#include <functional>
#include <vector>

#include "harness/causal/logs/question.h"
#include "harness/formats/trajectories/run_table.h"
#include "tools/cli/command.h"

namespace elsewise {

std::vector<Option> question_options();
Question question_from(const Arguments& arguments, const Table& table);
/// Where the table is of runs, refuses a covariate that was measured after the treatment.
Question checked_by_timing(const std::optional<RunTable>& runs, const Table& table, Question question);

/// One way to identify an effect, with the options that only it takes.
struct Identification {
  std::vector<Option> options;
  std::function<bool(const Arguments&)> is_chosen;
  std::function<Output(const Arguments&, const Table&, const Question&)> run;
};

}  // namespace elsewise
