// The quality of a new ranking, from clicks on an old one (Joachims, Swaminathan and Schnabel). A click needs
// a look, and low ranks get few, so each click is divided by the chance that its rank was looked at.
#pragma once

#include <optional>
#include <string>

#include "harness/causal/policies/weighted_estimate.h"

namespace elsewise {

enum class RankMetric { dcg, rank_sum };

/// The log has one row for each item of each showing of a list.
struct RankingQuestion {
  std::string query;
  std::string click;
  std::string rank;
  std::string target_rank;
  std::string cluster;

  // One of these three says how likely a look is.
  std::string examination;
  std::optional<double> examination_power;  // 1 / rank^power
  std::string original_rank;                // before a randomized swap

  RankMetric metric = RankMetric::dcg;
  double level = 0.95;
};

struct RankingValue {
  std::size_t rows = 0;
  std::size_t queries = 0;
  std::size_t missing_clicks = 0;
  WeightedEstimate target;
  WeightedEstimate logged;  // the ranking as it was shown
  WeightedEstimate gain;
  double naive = 0;  // the target's metric with clicks taken at face value
  double least_examination = 1;
  Values examination;  // by rank from 1, where it was estimated
};

RankingValue value_ranking(const Table& table, const RankingQuestion& question);

Json ranking_json(const RankingQuestion& question, const RankingValue& value);
std::string ranking_text(const RankingQuestion& question, const RankingValue& value);

}  // namespace elsewise
