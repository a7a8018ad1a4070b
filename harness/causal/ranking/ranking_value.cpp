#include "harness/causal/ranking/ranking_value.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/causal/policies/decision_log.h"
#include "harness/causal/ranking/examination.h"

namespace elsewise {
namespace {

constexpr double max_rank = 10'000;
constexpr std::size_t jackknife_blocks = 100;

const Values& checked_ranks(const Table& table, const Column& column, const Groups& queries) {
  const Values& ranks = column.numbers();
  std::vector<std::pair<Row, double>> places;
  for (Row row = 0; row < ranks.size(); ++row) {
    if (is_missing(ranks[row])) continue;
    if (ranks[row] < 1 || ranks[row] > max_rank || ranks[row] != std::floor(ranks[row])) {
      throw bad_input(fmt::format("'{}' is {} in row {}; ranks are whole numbers from 1, the top, to {}",
                                  column.name, ranks[row], table.origin(row), max_rank));
    }
    places.emplace_back(queries.of_row[row], ranks[row]);
  }
  std::ranges::sort(places);
  if (const auto twin = std::ranges::adjacent_find(places); twin != places.end()) {
    throw bad_input(fmt::format("the query of row {} has two items whose '{}' is {}",
                                table.origin(queries.first[twin->first]), column.name, twin->second),
                    "--query must name one showing of one list, such as a request's id.");
  }
  return ranks;
}

/// The rows that were shown. The others must be ones that the new ranking leaves out too.
Table shown_rows(const Table& table, const RankingQuestion& question) {
  const Values& shown = table.column(question.rank).numbers();
  const Values& target = table.column(question.target_rank).numbers();
  const Rows unseen =
      rows_where(table.size(), [&](Row row) { return is_missing(shown[row]) && !is_missing(target[row]); });
  if (!unseen.empty()) {
    throw refusal(
        fmt::format("the new ranking shows items that the log never showed ({} rows, such as row {})",
                    unseen.size(), table.origin(unseen.front())),
        "No click can tell their worth. Rerank only what was shown, or show them now and then.");
  }
  const Rows rows = rows_where(table.size(), [&](Row row) { return !is_missing(shown[row]); });
  if (rows.empty()) throw bad_input(fmt::format("no row has a value for '{}'", question.rank));
  return table.take(rows);
}

class ClickLog {
 public:
  ClickLog(const Table& table, const RankingQuestion& question)
      : table_(table),
        question_(question),
        queries_(group_by(complete_column(table, question.query).values)),
        clusters_(clusters_of(table.take(queries_.first), question.cluster)),
        clicks_(table.column(question.click).numbers()),
        shown_(checked_ranks(table, table.column(question.rank), queries_)) {
    if (!is_binary(clicks_))
      throw bad_input(fmt::format("'{}' must be 1 for a click and 0 for none", question.click));
    if (clusters_.size() < 2) throw refusal("one query or cluster says nothing about chance");
    if (question.original_rank.empty()) {
      examination_ = given_examination();
    } else {
      estimate_examination();
    }
  }

  [[nodiscard]] RankingValue value() const {
    const Values target = worth_at(question_.target_rank);
    const Values logged = worth_at(question_.rank);
    Values difference(target.size());
    std::ranges::transform(target, logged, difference.begin(), std::minus());
    double naive = 0;
    for (Row row = 0; row < target.size(); ++row)
      naive += clicks_[row] == 1 ? target[row] / queries_.size() : 0;
    return {.rows = table_.size(),
            .queries = queries_.size(),
            .missing_clicks = static_cast<std::size_t>(std::ranges::count_if(clicks_, is_missing)),
            .target = estimate(target),
            .logged = estimate(logged),
            .gain = estimate(difference),
            .naive = naive,
            .least_examination = std::ranges::min(examination_),
            .examination = by_rank_};
  }

 private:
  [[nodiscard]] Values given_examination() const {
    Values examination = shown_;
    if (question_.examination_power) {
      for (double& value : examination) value = std::pow(value, -*question_.examination_power);
      return examination;
    }
    examination = probability_column(table_, question_.examination);
    if (const auto zero = std::ranges::find(examination, 0); zero != examination.end()) {
      throw refusal(fmt::format("nobody could look at the item of row {}, so no click can tell its worth",
                                table_.origin(zero - examination.begin())),
                    "Rerank only the items that may be looked at.");
    }
    return examination;
  }

  void estimate_examination() {
    const Values& original =
        checked_ranks(table_, complete_column(table_, question_.original_rank), queries_);
    SwapTallies all;
    std::vector<SwapTallies> blocks(std::min(jackknife_blocks, clusters_.size()));
    for (Row row = 0; row < table_.size(); ++row) {
      const double click = clicks_[row];
      const double views = is_missing(click) ? 0 : 1;
      for (SwapTallies* tallies : {&all, &blocks[block_of(row)]}) {
        tallies->add(original[row], shown_[row], click == 1 ? click : 0.0, views);
      }
    }
    all.check_linked();
    by_rank_ = all.examination();
    for (const double rank : shown_) examination_.push_back(by_rank_[rank - 1]);
    for (const SwapTallies& block : blocks) without_block_.push_back(all.without(block).examination());
  }

  [[nodiscard]] Row block_of(Row row) const {
    return clusters_.of_row[queries_.of_row[row]] % jackknife_blocks;
  }

  /// What each row's item adds to the metric at these ranks, if it is relevant.
  [[nodiscard]] Values worth_at(const std::string& name) const {
    const bool is_dcg = question_.metric == RankMetric::dcg;
    Values worth =
        checked_ranks(table_, is_dcg ? table_.column(name) : complete_column(table_, name), queries_);
    if (!is_dcg) return worth;
    for (double& rank : worth) rank = is_missing(rank) ? 0 : 1 / std::log2(1 + rank);
    return worth;
  }

  [[nodiscard]] WeightedEstimate estimate(const Values& worth) const {
    const auto with_missing = [&](auto clicked) {
      Values earned(worth.size());
      for (Row row = 0; row < worth.size(); ++row) {
        if (is_missing(clicks_[row]) ? clicked(worth[row]) : clicks_[row] == 1) earned[row] = worth[row];
      }
      return by_rank_.empty()
                 ? weighted_estimate(query_sums(earned), clusters_, jumps(worth), question_.level)
                 : jackknife(earned, jumps(worth));
    };
    const WeightedEstimate unclicked = with_missing([](double) { return false; });
    if (std::ranges::none_of(clicks_, is_missing)) return unclicked;
    return bounded_by(unclicked, with_missing([](double w) { return w < 0; }),
                      with_missing([](double w) { return w > 0; }));
  }

  [[nodiscard]] Values query_sums(const Values& earned) const {
    Values sums(queries_.size());
    for (Row row = 0; row < earned.size(); ++row)
      sums[queries_.of_row[row]] += earned[row] / examination_[row];
    return sums;
  }

  /// The size of the clicks that carry most of the sum, on each side of zero.
  [[nodiscard]] Jumps jumps(const Values& worth) const {
    const auto typical = [&](double sign) {
      double sum = 0;
      double squares = 0;
      for (Row row = 0; row < worth.size(); ++row) {
        const double size = std::max(sign * worth[row], 0.0);
        sum += size;
        squares += size * size / examination_[row];
      }
      return sum > 0 ? squares / sum / queries_.size() : 0;
    };
    return {typical(-1), typical(1)};
  }

  /// Leaves out a block at a time, examination and all, so that the interval allows for having estimated it.
  [[nodiscard]] WeightedEstimate jackknife(const Values& earned, Jumps least) const {
    const std::size_t blocks = without_block_.size();
    Values by_rank(by_rank_.size());
    std::vector<Values> by_block(blocks, by_rank);
    Values queries(blocks);
    for (const Row first : queries_.first) ++queries[block_of(first)];
    for (Row row = 0; row < earned.size(); ++row) {
      by_rank[shown_[row] - 1] += earned[row];
      by_block[block_of(row)][shown_[row] - 1] += earned[row];
    }
    Values rest(blocks);
    for (Row block = 0; block < blocks; ++block) {
      for (Row rank = 0; rank < by_rank.size(); ++rank) {
        const double sum = by_rank[rank] - by_block[block][rank];
        if (without_block_[block][rank] > 0) rest[block] += sum / without_block_[block][rank];
      }
      rest[block] /= queries_.size() - queries[block];
    }
    const double whole = mean(query_sums(earned));
    const double centre = mean(rest);
    for (double& score : rest) score = whole + (blocks - 1) * (centre - score);
    return weighted_estimate(rest, {all_rows(blocks), all_rows(blocks)}, least, question_.level);
  }

  const Table& table_;
  const RankingQuestion& question_;
  Groups queries_;
  Groups clusters_;  // of queries
  const Values& clicks_;
  const Values& shown_;
  Values examination_;                 // of each row
  Values by_rank_;                     // where it is estimated
  std::vector<Values> without_block_;  // the same, from all blocks but one
};

}  // namespace

RankingValue value_ranking(const Table& table, const RankingQuestion& question) {
  const Table shown = shown_rows(table, question);
  return ClickLog(shown, question).value();
}

}  // namespace elsewise
