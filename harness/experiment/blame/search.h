// The search for the fork at which the chance of failure rises. It may use any clue and any trial, because it
// only nominates: a Contrast, on fresh seeds, decides.
#pragma once

#include "harness/causal/replays/change_point.h"
#include "harness/experiment/blame/reruns.h"

namespace elsewise::blame {

struct Lead {
  int fork = 0;
  double rise = 0;  // as the search expects it
};

class Search {
 public:
  /// Among the forks from `first` to `last`, in trials that all have these pins.
  Search(Reruns& reruns, int first, int last, std::vector<Pin> pins = {});

  /// Runs a few trials where they tell most for their cost.
  void probe();
  void rule_out(int fork);

  /// The fork that is at least this likely to be the place, taking in every trial so far.
  std::optional<Lead> lead(double chance);
  /// The chance that the curve does not rise at all.
  double flat() { return belief().flat; }
  /// The first and last steps of the stretch that probably holds the rise.
  std::pair<int, int> narrowed();
  int trials() const { return trials_; }

 private:
  /// How often a fork's steps acted otherwise than recorded, among the trials that ran them live.
  struct Clue {
    Count live;
    Count differed;
    bool ruled_out = false;

    [[nodiscard]] double suspicion() const;
  };

  const ChangePoint& belief();
  void absorb(const Tried& tried);

  Reruns& reruns_;
  std::vector<Pin> pins_;
  std::vector<int> forks_;
  std::vector<ForkSite> sites_;
  std::vector<Clue> clues_;
  std::optional<ChangePoint> belief_;
  std::size_t absorbed_ = 0;
  int trials_ = 0;
};

}  // namespace elsewise::blame
