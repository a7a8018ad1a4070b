// How an estimate's figures and method are put in words.
#pragma once

#include <string>

#include "harness/causal/logs/estimate.h"

namespace elsewise {

/// Rates are shown as percentages and their differences as points; other outcomes in their own unit. Either
/// has as many decimals as the standard error supports.
class Scale {
 public:
  Scale(bool binary, double se);
  explicit Scale(const LogEstimate& result) : Scale(result.fit.study.binary, result.effect.se) {}

  [[nodiscard]] std::string mean(double value) const;
  [[nodiscard]] std::string difference(double value) const;
  [[nodiscard]] std::string interval(Interval interval) const;
  /// " points", or nothing.
  [[nodiscard]] std::string unit() const { return binary_ ? " points" : ""; }

 private:
  [[nodiscard]] double shown(double value) const;

  bool binary_;
  int decimals_;
};

/// "95%".
std::string percent(double share);
/// Broken into lines of a terminal's width, each ending in a newline.
std::string paragraph(const std::string& text);

std::string method_words(const Study& study);
std::string graph_words(const Question& question);
/// Whether anything beyond the comparison itself stands behind a causal reading.
bool is_identified(const Question& question);

}  // namespace elsewise
