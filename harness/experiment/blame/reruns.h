// Every trial of one inquiry, and the budget.
//
// Which trials are asked for depends on the seed and on earlier results alone. The budget only ever cuts that
// sequence short, so a rerun with a larger one asks for the stored trials first and pays for none twice.
#pragma once

#include <deque>
#include <exception>
#include <map>

#include "harness/experiment/blame/case.h"

namespace elsewise::blame {

struct Tried : Attempt, Result {
  [[nodiscard]] bool failed() const { return passed == false; }
  [[nodiscard]] bool succeeded() const { return passed == true; }
  /// What it did at the address of a recorded step, or null.
  [[nodiscard]] const Move* move_at(int step) const;
};
using Trials = std::vector<const Tried*>;

struct Count {
  int failed = 0;
  int passed = 0;

  [[nodiscard]] int total() const { return failed + passed; }
  [[nodiscard]] double failure_rate() const { return total() == 0 ? 0 : 1.0 * failed / total(); }
};
Count count(const Trials& trials);

struct Budget {
  std::int64_t model_calls = 0;
  int trials = 0;
};

enum class Limit { none, model_calls, trials, broken, interrupted };

/// Thrown in place of trials that a limit rules out. What was found until then stands.
struct LimitReached : std::exception {
  explicit LimitReached(Limit reached) : limit(reached) {}
  Limit limit;
};

class Reruns {
 public:
  Reruns(Case& subject, Budget budget, std::uint64_t seed);

  Trials run(const std::vector<Attempt>& attempts);
  Trials run(const Setup& setup, int times);
  /// Every trial of the setup, having run as many more as make up this number.
  Trials at_least(const Setup& setup, int times);
  /// The first trial to pass, of at most `times`, or null.
  const Tried* first_pass(const Setup& setup, int times);
  std::uint64_t fresh_seed() { return next_seed_++; }

  [[nodiscard]] const std::deque<Tried>& all() const { return all_; }
  [[nodiscard]] Trials of(const Setup& setup) const;
  [[nodiscard]] std::int64_t model_calls() const { return model_calls_; }
  [[nodiscard]] std::int64_t calls_left() const { return budget_.model_calls - model_calls_; }
  [[nodiscard]] int broken() const { return broken_; }

  [[nodiscard]] const RecordedStep& step(int number) const { return subject_.steps().at(number - 1); }
  /// The numbers of steps that a trial can keep, from none to all.
  [[nodiscard]] const std::vector<int>& forks() const { return forks_; }
  [[nodiscard]] int fork_before(int step) const;
  [[nodiscard]] int fork_after(int step) const;
  /// The steps of the batch that ends at `fork` at which a trial acted otherwise than recorded, or did
  /// nothing.
  [[nodiscard]] std::vector<int> changes(const Tried& tried, int fork) const;
  /// Pins these answers, keeping the run up to the first of them.
  [[nodiscard]] Setup pinning(std::vector<Pin> pins) const;
  /// The recording's model calls after the first `keep` steps.
  [[nodiscard]] int calls_after(int keep) const { return calls_after_.at(keep); }

 private:
  void check_limits(const std::vector<Attempt>& attempts) const;

  Case& subject_;
  Budget budget_;
  std::uint64_t next_seed_;
  std::vector<int> forks_{0};
  std::vector<int> calls_after_;
  std::deque<Tried> all_;
  std::map<Setup, Trials> by_setup_;
  std::int64_t model_calls_ = 0;
  int broken_ = 0;
};

}  // namespace elsewise::blame
