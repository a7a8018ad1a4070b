// Upper bounds on every step's rise: what it takes to say that no step is to blame.
//
// One seed is tried at fork after fork, which gives a pair for every step. A trial that repeats the recording
// for a stretch stands for all the forks in it, so a steady agent needs one trial a seed. The claim is that
// all the bounds hold, which is wrong if any one is, so they need no correction for their number.
#pragma once

#include "harness/experiment/blame/contrast.h"

namespace elsewise::blame {

class Sweep {
 public:
  Sweep(Reruns& reruns, double min_effect);

  /// Takes a few more seeds across the forks whose rise is not yet shown to be below `min_effect`.
  void advance();
  [[nodiscard]] bool clears_every_step() const;
  /// A rough count of the model calls that would close the open forks, if no step is to blame.
  [[nodiscard]] std::int64_t calls_to_go() const;

 private:
  struct Rise {
    int from = 0;
    int to = 0;
    BoundedSample differences = failure_differences();
    int discordant = 0;
    std::int64_t model_calls = 0;
    bool open = true;
  };

  /// Moves each seed's trial on to one that stands for the fork `keep`.
  void move_to(int keep, const std::vector<std::uint64_t>& seeds, Trials& trials);

  Reruns& reruns_;
  double min_effect_;
  std::vector<Rise> rises_;
};

}  // namespace elsewise::blame
