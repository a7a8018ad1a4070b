#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "harness/causal/replays/gate.h"
#include "harness/experiment/change.h"
#include "harness/experiment/subject.h"
#include "harness/experiment/suites/checks.h"
#include "harness/experiment/suites/faults.h"
#include "harness/replay/seeds.h"

namespace elsewise {

struct PassRate {
  Side side = Side::at_least;
  double bound = 0;
};

/// On the pass rate with the change, less the rate without it.
struct EffectBound {
  Side side = Side::at_least;
  double bound = 0;
};

struct NoWorseThan {
  fs::path baseline;
  double margin = Baseline().margin;
};

struct IdenticalReplay {};

struct Holds {
  Check check;
  std::optional<double> at_least;  // the share of trials; without it, every one
};

using Expectation = std::variant<PassRate, EffectBound, NoWorseThan, IdenticalReplay, Holds>;

/// One change and what is expected of it. A matrix in a file becomes several.
struct Scenario {
  std::string name;
  fs::path file;
  int line = 0;
  std::map<std::string, int> key_lines;
  std::vector<std::string> tags;

  std::string run;
  SubjectOptions subject;  // as written: its paths are relative to the file
  std::vector<std::string> noisy;

  std::string at = "0";
  Change change;
  std::vector<FaultKind> faults;  // each is tried at every tool step, as a scenario of its own

  Randomness randomness = Randomness::paired;
  std::uint64_t seed = 0;
  int max_trials = default_gate_trials;
  std::optional<std::int64_t> max_calls;
  std::vector<Expectation> expect;

  /// "suite.yaml:12", for the key or, where it is not written, for the scenario.
  [[nodiscard]] std::string place(const std::string& key = {}) const {
    return file.string() + ':' + std::to_string(key_lines.contains(key) ? key_lines.at(key) : line);
  }
};

}  // namespace elsewise
