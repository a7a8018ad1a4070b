// Simulated agents with a planted fault, for the tests and the benchmark of blame.
//
// A turn is a model step and the tool call that it asks for; the last turn is the final answer alone. That
// answer repeats whatever went wrong before it, and is all that the grader reads, so it is always there to be
// blamed by mistake.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "harness/experiment/blame/blame.h"

namespace elsewise::blame::planted {

/// A number in [0, 1) that depends on all of its arguments.
inline double draw(std::initializer_list<std::uint64_t> keys) {
  std::uint64_t state = 0;
  for (const std::uint64_t key : keys) {
    state += key + 0x9e3779b97f4a7c15;
    state = (state ^ state >> 30U) * 0xbf58476d1ce4e5b9;
    state = (state ^ state >> 27U) * 0x94d049bb133111eb;
    state ^= state >> 31U;
  }
  return static_cast<double>(state >> 11U) * 0x1p-53;
}

struct Family {
  std::string_view name;
  Verdict verdict = Verdict::step;
  int faults = 1;
  bool in_tools = false;
  double again = 0.3;  // the chance that a rerun makes the fault too
  Relation relation = Relation::unknown;
  double recovery = 0;    // the chance that each later model step undoes it
  bool stateful = false;  // later tool results carry it
  bool has_passing_run = false;
  double flakiness = 0;  // the chance that the grader fails a good run
};

inline constexpr std::array families{
    Family{.name = "a bad decision, made 30% of the time"},
    Family{.name = "a habit, made 90% of the time", .again = 0.9},
    Family{.name = "each later turn recovers with chance 2%", .recovery = 0.02},
    Family{.name = "a tool wrong once", .in_tools = true, .again = 0},
    Family{.name = "a tool always wrong",
           .verdict = Verdict::doomed,
           .in_tools = true,
           .again = 1,
           .has_passing_run = true},
    Family{.name = "tools with state", .stateful = true},
    Family{.name = "a flaky grader", .verdict = Verdict::none, .faults = 0, .flakiness = 0.3},
    Family{.name = "two decisions, both needed",
           .verdict = Verdict::several,
           .faults = 2,
           .relation = Relation::together},
    Family{.name = "two decisions, either enough",
           .verdict = Verdict::several,
           .faults = 2,
           .relation = Relation::alone},
    Family{.name = "two tools wrong once, both needed",
           .verdict = Verdict::several,
           .faults = 2,
           .in_tools = true,
           .again = 0,
           .relation = Relation::together},
    Family{.name = "two tools wrong once, either enough",
           .verdict = Verdict::several,
           .faults = 2,
           .in_tools = true,
           .again = 0,
           .relation = Relation::alone},
};

/// A steady agent repeats itself exactly but for the fault, and honours seeds. A restless one never words a
/// reply the same way twice, picks among four harmless actions each turn, and ignores seeds.
enum class Temper { steady, restless };

/// What the simulated subjects share: a recording, the guilty steps, and a log of what was asked.
class Planted : public Case {
 public:
  std::vector<int> guilty;
  std::vector<Attempt> asked;

  [[nodiscard]] const std::vector<RecordedStep>& steps() const override { return recorded; }
  [[nodiscard]] std::vector<std::vector<Pin>> guesses() const override { return {}; }
  std::vector<std::vector<Pin>> candidates() override { return {}; }
  std::vector<Result> rerun(std::span<const Attempt> attempts) override {
    std::vector<Result> results;
    for (const Attempt& attempt : attempts) results.push_back(play(asked.emplace_back(attempt)));
    return results;
  }
  [[nodiscard]] virtual Result play(const Attempt& attempt) const = 0;

  [[nodiscard]] bool is_guilty(int step) const { return std::ranges::count(guilty, step) > 0; }
  [[nodiscard]] bool blames_an_innocent(const Diagnosis& diagnosis) const {
    return !std::ranges::all_of(diagnosis.causes, [&](const Cause& cause) { return is_guilty(cause.step); });
  }
  [[nodiscard]] bool is_solved_by(const Diagnosis& diagnosis) const {
    return diagnosis.causes.size() == guilty.size() && !blames_an_innocent(diagnosis);
  }

 protected:
  static std::optional<Answer> pinned(const Setup& setup, int step) {
    const auto pin = std::ranges::find(setup.pins, step, &Pin::step);
    return pin == setup.pins.end() ? std::nullopt : std::optional(pin->answer);
  }

  std::vector<RecordedStep> recorded;
};

class Agent : public Planted {
 public:
  Agent(const Family& family, Temper temper, int turns, std::uint64_t world)
      : family_(family), temper_(temper), last_(2 * turns - 1), world_(world) {
    for (std::uint64_t i = 0; std::ssize(guilty) < family.faults; ++i) {
      const int step = 2 * static_cast<int>(draw({world, i}) * (turns - 1)) + (family.in_tools ? 2 : 1);
      if (!is_guilty(step)) guilty.push_back(step);
    }
    std::ranges::sort(guilty);
    for (const Move& move : act({}, true).moves) {
      recorded.push_back(
          {.move = move, .is_model = is_model(move.step), .model_calls = is_model(move.step) ? 1 : 0});
    }
  }

  /// A passing run's results: the right one, and harmless differences at three other tools.
  std::vector<std::vector<Pin>> candidates() override {
    if (!family_.has_passing_run) return {};
    std::vector<Pin> pins;
    for (int step = 2; step < last_; step += 2) {
      if (is_guilty(step) || draw({world_, 7, static_cast<std::uint64_t>(step)}) < 6.0 / last_)
        pins.push_back({step, 1});
    }
    return {pins};
  }

  [[nodiscard]] Result play(const Attempt& attempt) const override { return act(attempt, false); }

 private:
  // An answer is a harmless choice from 0 to 3, or one of these.
  static constexpr Answer fault = 4;
  static constexpr Answer echo = 5;  // of an earlier fault
  static constexpr Answer recovery = 6;

  static bool is_model(int step) { return step % 2 == 1; }

  [[nodiscard]] double luck(const Attempt& attempt, int step, std::uint64_t purpose) const {
    std::uint64_t own = attempt.setup.keep + 1;
    for (const Pin& pin : attempt.setup.pins)
      own = own * 1009 + static_cast<std::uint64_t>(pin.step * 8 + pin.answer);
    const bool seeded = temper_ == Temper::steady && step <= last_;  // the grader takes no seed
    return draw({world_, attempt.seed, static_cast<std::uint64_t>(step), purpose, seeded ? 0 : own});
  }

  [[nodiscard]] Answer answer(const Attempt& attempt, int step, bool astray, bool recording) const {
    if (is_guilty(step) && (recording || luck(attempt, step, 1) < family_.again)) return fault;
    if (astray && is_model(step) && !recording && luck(attempt, step, 2) < family_.recovery) return recovery;
    if (astray && (step == last_ || (family_.stateful && !is_model(step)))) return echo;
    return is_model(step) && temper_ == Temper::restless ? static_cast<int>(4 * luck(attempt, step, 3)) : 0;
  }

  [[nodiscard]] Result act(const Attempt& attempt, bool recording) const {
    const int keep = attempt.setup.keep;
    const int faults_to_fail = family_.relation == Relation::together ? 2 : 1;
    Result result{.same_until = keep};
    int faults = 0;
    Answer previous = 0;
    for (int step = 1; step <= last_; ++step) {
      const std::optional<Answer> pin = pinned(attempt.setup, step);
      Answer now = pin.value_or(step <= keep ? as_recorded
                                             : answer(attempt, step, faults >= faults_to_fail, recording));
      if (now == as_recorded) now = recorded[step - 1].move.answer;
      if (now == fault) ++faults;
      if (now == echo) faults = faults_to_fail;
      if (now == recovery) faults = 0;
      const std::uint64_t call = 8ULL * step + (is_model(step) ? 0 : previous);
      previous = now;
      if (step <= keep) continue;
      result.moves.push_back({.step = step, .call = call, .action = 8 * call + now, .answer = now});
      result.model_calls += static_cast<int>(is_model(step) && !pin);
      const bool reworded = is_model(step) && temper_ == Temper::restless;
      if (!recording && result.same_until == step - 1 && !reworded && now == recorded[step - 1].move.answer)
        ++result.same_until;
    }
    result.passed = previous != echo && luck(attempt, last_ + 1, 4) >= family_.flakiness;
    return result;
  }

  Family family_;
  Temper temper_;
  int last_;
  std::uint64_t world_;
};

/// A chain of calls that fails if any of them does. The guilty one fails again with chance 0.3, and any live
/// call with chance 0.05. Every call counts as a model call.
class NoisyChain : public Planted {
 public:
  NoisyChain(int length, std::uint64_t world) : world_(world) {
    guilty = {1 + static_cast<int>(draw({world}) * length)};
    for (int step = 1; step <= length; ++step)
      recorded.push_back({.move = move(step, is_guilty(step) ? 1 : 0), .model_calls = 1});
  }

  [[nodiscard]] Result play(const Attempt& attempt) const override {
    const int keep = attempt.setup.keep;
    Result result{.passed = true, .same_until = keep};
    for (int step = 1; step <= std::ssize(recorded); ++step) {
      const double luck = draw({world_, attempt.seed, static_cast<std::uint64_t>(step)});
      const Answer live = luck < (is_guilty(step) ? 1 - 0.7 * 0.95 : 0.05) ? 1 : 0;
      const Answer was = recorded[step - 1].move.answer;
      Answer now = pinned(attempt.setup, step).value_or(step <= keep ? was : live);
      if (now == as_recorded) now = was;
      if (now == 1) result.passed = false;
      if (step <= keep) continue;
      result.moves.push_back(move(step, now));
      ++result.model_calls;
      if (result.same_until == step - 1 && now == was) ++result.same_until;
    }
    return result;
  }

 private:
  static Move move(int step, Answer failed) {
    const auto call = static_cast<std::uint64_t>(step);
    return {.step = step, .call = call, .action = 2 * call + failed, .answer = failed};
  }

  std::uint64_t world_;
};

}  // namespace elsewise::blame::planted
