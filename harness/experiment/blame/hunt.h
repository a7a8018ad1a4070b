#pragma once

#include "harness/experiment/blame/inquiry.h"
#include "harness/experiment/blame/search.h"
#include "harness/experiment/blame/sweep.h"

namespace elsewise::blame {

/// The first stage of an inquiry. It keeps three answers in play (a step, doomed, none) and spends on
/// whichever the trials so far favour, until one is established.
class Hunt {
 public:
  explicit Hunt(Inquiry& inquiry);

  /// `step`, `doomed` or `none`.
  Verdict run();
  /// After a limit was reached: notes what is narrowed down and what the rest would cost.
  void take_stock();

 private:
  bool test(const Lead& lead);
  void look_for_a_pass();
  void search_or_sweep();

  [[nodiscard]] bool has_seen_a_pass() const;
  [[nodiscard]] int failures_to_doom() const;
  [[nodiscard]] int broken_from_start() const;

  Inquiry& inquiry_;
  Reruns& reruns_;
  Search search_;
  Sweep sweep_;
  std::map<int, Contrast> contrasts_;  // by fork
  int looks_ = 0;
  std::ptrdiff_t swept_ = 0;  // trials that the sweep ran
};

}  // namespace elsewise::blame
