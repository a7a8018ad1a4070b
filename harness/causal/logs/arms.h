#pragma once

#include <array>
#include <string>

#include "harness/causal/logs/question.h"

namespace elsewise {

/// Whatever is given for each arm is indexed by these.
constexpr std::size_t control_arm = 0;
constexpr std::size_t treated_arm = 1;
constexpr std::array<std::size_t, 2> both_arms = {control_arm, treated_arm};
constexpr std::array<const char*, 2> arm_names = {"control", "treated"};

struct Arms {
  static constexpr double neither = -1;

  Values of_row;                      // an arm, `neither`, or missing
  std::array<std::string, 2> labels;  // the treatment's value in each
};

/// Bad input unless the question or the values themselves say which rows were treated.
Arms arms_of(const Table& table, const Question& question);

}  // namespace elsewise
