// A suite is every scenario that was named. Filters and shards choose which of them run, but the allowance
// for a false `fail` is always shared by all, so a scenario's numbers do not depend on its company.
#pragma once

#include <string>
#include <vector>

#include "harness/experiment/suites/case.h"

namespace elsewise {

struct Shard {
  int index = 1;
  int count = 1;

  /// Reads "I/N".
  static Shard parse(const std::string& text);
};

struct Selection {
  std::vector<std::string> filters;  // a name must contain one of them, in any case
  std::vector<std::string> tags;     // a scenario must have one of them
  std::vector<std::string> names;    // or be named exactly
  Shard shard;
};

struct Suite {
  std::vector<TestCase> cases;  // those selected, on every shard
  int gates = 0;
  Shard shard;

  /// The indexes of this shard's cases.
  [[nodiscard]] std::vector<std::size_t> own() const;
};

/// Finds every mistake that can be found without starting an agent.
Suite load_suite(Store& store, const std::vector<Scenario>& scenarios, const Selection& selection,
                 bool trusted);

/// Gives {verdict, counts, model_calls, scenarios}, and stores it.
Json run_suite(Store& store, const Suite& suite, LabOptions lab_options, CaseOptions options);

/// The same for the latest suite whose shards were merged into this store.
Json merged_suite(Store& store);

}  // namespace elsewise
