// A plan says what one start of the agent is to do: which recorded answers it is served, where the
// environment is put back, and what is changed. Recording, replaying, rehearsing and forking differ only
// here.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <vector>

#include "harness/replay/intervention.h"
#include "snapshots/store.h"

namespace elsewise {

struct Plan {
  static constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

  const Run* recording = nullptr;  // null for a new recording
  int at = 0;                      // the number of the step that was forked at, or 0
  /// The prefix is every step that was answered by this reading of the recording's event counter.
  std::int64_t fork_tick = 0;
  /// Whether steps after the fork get recorded answers too, so that no model is called.
  bool recorded_suffix = false;
  /// Whether the step at the fork may have been made inside a tool call, which must then be let run.
  bool forks_inside_tool = false;

  Snapshot initial;
  Snapshot at_fork;
  std::map<int, Step> changed;  // prefix steps as the intervention leaves them, by id
  Intervention intervention;

  std::uint64_t seed = 0;
  bool seeds_model = false;
  bool recorded_draws = false;
  /// The agent's code may have changed: its system prompt, tools and model need not match the recording.
  bool todays_instructions = false;
  /// Runs whose live answers are used again for the same request and seed.
  std::vector<const Run*> echoes;
  int max_steps = 0;

  /// A step of the recording as this plan serves it.
  [[nodiscard]] const Step& served(const Step& recorded) const;
};

Plan plan_replay(const Run& recording);
/// Keeps the steps up to number `at`, which may be 0, and those that overlapped it.
Plan plan_fork(Store& store, const Run& recording, int at, Intervention intervention);
/// The same fork with no change and the recorded answers after it.
Plan plan_null_fork(Store& store, const Run& recording, int at);

/// True unless a sibling was running at the same time. Only then can the call's side effects be undone.
bool ran_alone(const Run& run, const Step& step);

}  // namespace elsewise
