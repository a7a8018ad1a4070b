#include "harness/causal/logs/wording.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"

namespace elsewise {

Scale::Scale(bool binary, double se) : binary_(binary) {
  const double error = binary ? 100 * se : se;
  const double needed = error > 0 ? 1 - std::floor(std::log10(error)) : 1;
  decimals_ = static_cast<int>(std::clamp(needed, binary ? 1.0 : 0.0, 12.0));
}

double Scale::shown(double value) const {
  const double scaled = binary_ ? 100 * value : value;
  return std::abs(scaled) < 0.5 * std::pow(10, -decimals_) ? 0 : scaled;  // never "-0.0"
}

std::string Scale::mean(double value) const {
  return fmt::format("{:.{}f}{}", shown(value), decimals_, binary_ ? "%" : "");
}

std::string Scale::difference(double value) const { return fmt::format("{:+.{}f}", shown(value), decimals_); }

std::string Scale::interval(Interval interval) const {
  return fmt::format("[{}, {}]", difference(interval.low), difference(interval.high));
}

std::string percent(double share) { return fmt::format("{:.3g}%", std::round(share * 1e4) / 100); }

std::string paragraph(const std::string& text) {
  constexpr std::size_t width = 100;
  std::string lines;
  std::size_t line_start = 0;
  for (const std::string& word : split(text, ' ')) {
    const bool full = lines.size() - line_start + word.size() >= width;
    if (!lines.empty()) lines += full ? '\n' : ' ';
    if (full) line_start = lines.size();
    lines += word;
  }
  return lines + '\n';
}

std::string method_words(const Study& study) {
  const Question& question = study.question;
  if (study.strata && question.covariates.empty()) return "a difference in means";
  const char* weighting = question.weighting == Weighting::horvitz_thompson ? "Horvitz-Thompson" : "Hájek";
  if (study.strata) {
    const std::string strata =
        fmt::format("{} {}", study.strata->size(), study.strata->size() == 1 ? "stratum" : "strata");
    if (question.method == Method::ipw)
      return fmt::format("{} weighting by the propensities in {}", weighting, strata);
    return "exact comparison within " + strata;
  }
  if (question.method == Method::standardize) {
    return fmt::format("standardization with {} regression", study.binary ? "logistic" : "linear");
  }
  const Fitting fitting = fitting_for(study);
  constexpr std::array learners = {"GLMs and boosted trees", "boosted trees", "GLMs"};
  std::string models = learners.at(static_cast<std::size_t>(*fitting.learner));
  if (fitting.folds > 1) models += fmt::format(", cross-fitted in {} folds", fitting.folds);
  if (question.method == Method::aipw) return "doubly robust estimation (AIPW) with " + models;
  if (!question.logged_propensity.empty())
    return fmt::format("{} weighting by logged propensities", weighting);
  return fmt::format("{} weighting with {}", weighting, fitting.folds > 1 ? models : "logistic regression");
}

std::string graph_words(const Question& question) {
  const std::string& graph = question.declared.graph;
  return graph.empty() ? "no graph was given to check that against"
                       : "that holds if the graph in " + graph + " is true";
}

bool is_identified(const Question& question) {
  return !question.covariates.empty() || !question.logged_propensity.empty() ||
         question.declared.randomized || !question.declared.graph.empty();
}

}  // namespace elsewise
