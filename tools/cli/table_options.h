// The options that every command which reads a table shares.
#pragma once

#include <string>
#include <vector>

#include "harness/causal/models/fitting.h"
#include "harness/causal/table/table.h"
#include "harness/causal/table/terms.h"
#include "harness/formats/trajectories/run_table.h"
#include "tools/cli/command.h"

namespace elsewise {

/// TABLE, --table, --decimal, --where, --count and --cluster.
std::vector<Option> table_options();
/// The runs of the store that TABLE names or, without TABLE, of the usual store. Nothing for any other file.
std::optional<RunTable> runs_from(const Arguments& arguments);
/// The table, filtered, with its counts expanded.
Table table_from(const Arguments& arguments, const std::optional<RunTable>& runs);
inline Table table_from(const Arguments& arguments) { return table_from(arguments, runs_from(arguments)); }
/// The terms that an option such as --adjust lists.
Terms terms_from(const Arguments& arguments, const std::string& option, const Table& table);

double level_from(const Arguments& arguments);
/// The file that an option names for writing; bad input if that is the table.
std::optional<std::string> output_from(const Arguments& arguments, const std::string& option);

/// --learner, --folds, --ordered-folds, --repeats, --seed and --jobs.
std::vector<Option> fitting_options();
Fitting fitting_from(const Arguments& arguments, const Table& table);

/// The place in `choices` of an option's value, if it was given.
std::optional<std::size_t> choice_from(const Arguments& arguments, const std::string& option,
                                       const std::vector<std::string>& choices);

}  // namespace elsewise
