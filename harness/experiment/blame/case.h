// All that blame knows of a failed run, so that a simulated agent can stand in for a real one.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace elsewise::blame {

/// Stands for a model reply or a tool result that the case holds.
using Answer = int;
/// Whatever the recording has at the step in question.
inline constexpr Answer as_recorded = -1;

/// What one step did. Blame only ever compares these.
struct Move {
  int step = 0;              // the recorded step with the same address, such as model#3, or 0
  std::uint64_t call = 0;    // a hash of a tool's name and arguments
  std::uint64_t action = 0;  // of that and the result; for a model, of its tool calls, or else of its text
  Answer answer = as_recorded;
};

struct RecordedStep {
  Move move;
  bool is_model = false;
  int model_calls = 0;
  bool ends_batch = true;  // false where a fork cannot part it from the next step
};

/// Gives a step this answer, be it a kept step or the live call with the same address.
struct Pin {
  int step = 0;
  Answer answer = as_recorded;

  auto operator<=>(const Pin&) const = default;
};

/// Keep the first `keep` steps and run the rest live.
struct Setup {
  int keep = 0;
  std::vector<Pin> pins;

  auto operator<=>(const Setup&) const = default;
};

struct Attempt {
  Setup setup;
  std::uint64_t seed = 0;
};

struct Result {
  std::optional<bool> passed;  // absent where it broke
  int model_calls = 0;
  /// The last step up to which it was the recording over again, in every word, draw and side effect.
  int same_until = 0;
  std::vector<Move> moves;  // of the steps after those kept
  std::string run;
};

class Case {
 public:
  virtual ~Case() = default;

  /// Step k is at index k - 1.
  [[nodiscard]] virtual const std::vector<RecordedStep>& steps() const = 0;
  /// Sets of answers that might repair the run, each in step order: the user's, and those of passing runs.
  [[nodiscard]] virtual std::vector<std::vector<Pin>> guesses() const = 0;
  virtual std::vector<std::vector<Pin>> candidates() = 0;
  /// One result an attempt, in the same order, however many of them ran at once.
  virtual std::vector<Result> rerun(std::span<const Attempt> attempts) = 0;
};

}  // namespace elsewise::blame
