#pragma once

#include <functional>
#include <memory>

#include "harness/experiment/lab.h"
#include "harness/experiment/suites/scenario.h"

namespace elsewise {

/// A scenario whose recording and code have been found.
struct TestCase {
  Scenario scenario;
  std::shared_ptr<const Run> run;
  SubjectOptions subject;
  Fork fork;
};

struct CaseOptions {
  SuiteRisk risk;
  std::optional<std::uint64_t> seed;  // in place of the scenario's
  int jobs = 1;
  bool update_baselines = false;
  std::function<void(const TestCase&, int trials)> on_trial;
};

/// Runs trials until the case is decided or its budget is spent, and gives its entry of `scenarios`. What
/// stops one case from running is its result, and no error.
Json run_case(Store& store, LabOptions lab_options, const TestCase& test, const CaseOptions& options);

}  // namespace elsewise
