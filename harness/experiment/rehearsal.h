// A rerun with no change and the recorded model replies, which costs nothing. It shows whether the run can
// be reproduced here. Whatever comes out differently is tried again: what varies from try to try is noise,
// and what is steadily different has changed.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/experiment/subject.h"

namespace elsewise {

struct Divergence {
  int step = 0;
  std::string reason;
  std::string agent_output;

  [[nodiscard]] std::string text() const;
};

struct ChangedAnswer {
  int step = 0;
  std::string tool;
  std::string diff;
  std::string blocked_host;  // one that the tool tried in vain, if any
  bool now_fails = false;    // it worked when recorded, and now reads like a failure of the sandbox
};

struct Rehearsal {
  std::optional<Divergence> divergence;
  std::map<int, std::string> drift;
  std::set<std::string> noisy;  // tools, files, and "the outcome"
  std::vector<ChangedAnswer> changed;
  std::vector<fs::path> changed_files;  // at the end
  bool outcome_changed = false;
  bool exit_status_changed = false;
  std::optional<Outcome> outcome;
  std::string output;                    // the end of what the agent printed
  std::set<std::string> harmless_hosts;  // tried in vain, with no effect on any answer

  /// The tools that steadily answer otherwise than they did, and "the outcome" if that has changed.
  [[nodiscard]] std::set<std::string> changed_names() const;
  /// The first way in which this is not the recorded run, if there is one.
  [[nodiscard]] std::optional<Divergence> difference(const Run& recording) const;
};

struct Tolerance {
  std::vector<std::string> noisy;  // tools and files that the user knows to vary
  bool code_may_differ = false;    // then a date that has moved, and not to today, may have been edited
};

Rehearsal rehearse(Store& store, const Run& recording, const std::function<Rerun()>& rerun,
                   const Tolerance& tolerance);

}  // namespace elsewise
