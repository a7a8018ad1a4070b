// What the stages of blame share: the trials, the error that is left to spend, and the diagnosis so far.
#pragma once

#include "harness/experiment/blame/blame.h"
#include "harness/experiment/blame/contrast.h"

namespace elsewise::blame {

struct Inquiry {
  Reruns reruns;
  double min_effect = 0;
  Diagnosis diagnosis;
  int contrasts = 0;
  std::vector<Contrast> convictions;  // what each of the diagnosis's causes rests on

  Contrast contrast(Arms arms) { return {std::move(arms), ++contrasts}; }
  /// A contrast that confirmed a rise, or nothing once one as large as `expected` is out of the question.
  std::optional<Contrast> confirm(Arms arms, double expected);

  /// Records that a confirmed contrast blames `step`.
  Cause& convict(int step, Basis basis, const Contrast& contrast);
  /// The same for the batch of steps that ends at `fork`: finds which of them it was, and what repairs it.
  void convict_batch(int fork, Basis basis, const Contrast& contrast);
  /// Runs each cause's contrast further, until half its interval's width is at most `precision`.
  void sharpen(double precision);
};

/// Whether trials of `setup` fail far less often than `rate`: a sequential test against a third of it.
bool fails_less(Reruns& reruns, const Setup& setup, double rate);

}  // namespace elsewise::blame
