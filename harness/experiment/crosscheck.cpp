#include "harness/experiment/crosscheck.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/experiment/lab_report.h"
#include "harness/run/run_store.h"
#include "support/error.h"

namespace elsewise {
namespace {

/// The effect on the untreated is the effect on the treated with the arms' names swapped.
Question about_the_untreated(const Table& table, Question question) {
  const Arms arms = arms_of(table, question);
  question.treated = arms.labels[control_arm];
  question.control = arms.labels[treated_arm];
  question.estimand = Estimand::att;
  return question;
}

Contrast contrast_of(const Effect& effect, bool swapped) {
  if (!swapped) return {effect.estimate, effect.interval};
  return {-effect.estimate, {-effect.interval.high, -effect.interval.low}};
}

/// Zou and Donner's interval for a difference, from the two intervals. It takes the estimates to be
/// independent; they share only the sampled runs, which makes them closer and the interval cautious.
Contrast gap_between(const Contrast& a, const Contrast& b) {
  const double gap = a.estimate - b.estimate;
  return {gap,
          {gap - std::hypot(a.estimate - a.interval.low, b.interval.high - b.estimate),
           gap + std::hypot(a.interval.high - a.estimate, b.estimate - b.interval.low)}};
}

/// A row's place in the draw depends on its run alone, so a larger sample holds the smaller one and reuses
/// its trials.
Rows draw_sample(Rows rows, const std::function<const std::string&(Row)>& id_of, std::uint64_t seed,
                 std::size_t size) {
  std::vector<std::pair<std::uint64_t, Row>> tickets;
  tickets.reserve(rows.size());
  for (const Row row : rows) tickets.emplace_back(derive(seed, "sample " + id_of(row), 0), row);
  std::ranges::sort(tickets);
  rows.resize(std::min(size, rows.size()));
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = tickets[i].second;
  return rows;
}

Run load_forkable(Store& store, const std::string& id, const std::string& at) {
  Run run = load_run(store, id);
  try {
    if (at != "0") find_step(run, at);
  } catch (const Error& error) {
    throw refusal(fmt::format("{} is in the sample, and {}", run_label(run.info), error.what()),
                  "Replays must stand for the same runs as the log does: narrow both with --where.");
  }
  return run;
}

Contrast measure_infidelity(const Crosscheck& result, const Rows& sample, double level) {
  const Study& study = result.log.fit.study;
  std::vector<Pair> pairs;
  for (const TrialSet& set : result.replays.sets) {
    const Row row = sample[set.subject];
    const bool was_treated = !result.on_untreated && study.arm()[row] == treated_arm;
    pairs.push_back({result_of(was_treated ? set.treated.front() : set.control),
                     {study.outcome()[row] == 1},
                     set.subject});
  }
  const PairedEffect effect = summarize_pairs(pairs, {level});
  return {effect.estimate.value_or(0), effect.interval};
}

Agreement judge(const Crosscheck& result, double margin) {
  if (!result.replays.decided()) return Agreement::undecided;
  if (result.infidelity.is_clear_of_zero()) return Agreement::unfaithful_replay;
  if (result.adjusted_gap.is_clear_of_zero()) return Agreement::hidden_confounding;
  const Interval& gap = result.adjusted_gap.interval;
  return -margin < gap.low && gap.high < margin ? Agreement::agree : Agreement::undecided;
}

}  // namespace

Crosscheck crosscheck(Lab& lab, const Table& table, const std::vector<std::string>& run_ids,
                      const CrosscheckOptions& options,
                      const std::function<bool(const EffectResult&)>& on_set) {
  const bool on_untreated = !options.replay.control;
  Crosscheck result{
      .log = estimate_from_log(
          table, on_untreated ? about_the_untreated(table, options.question) : options.question),
      .on_untreated = on_untreated};
  const Study& study = result.log.fit.study;
  if (!study.binary) throw bad_input("replays pass or fail, so the outcome must be 0 or 1");

  const Rows population = rows_where(study.size(), [&](Row row) { return study.presence[row] > 0; });
  const auto id_of = [&](Row row) -> const std::string& { return run_ids.at(study.table.origin(row) - 1); };
  const Rows sample = draw_sample(population, id_of, options.replay.seed, options.sample);
  std::vector<const Subject*> subjects;
  for (const Row row : sample)
    subjects.push_back(
        &lab.prepare(load_forkable(lab.store(), id_of(row), options.replay.at), options.subject));
  result.replays = measure_effect(lab, std::move(subjects), options.replay, on_set);
  result.population = population.size();

  const PairedEffect& effect = result.replays.effects.front();
  result.naive = contrast_of(result.log.naive, on_untreated);
  result.adjusted = contrast_of(result.log.effect, on_untreated);
  result.replayed = {effect.estimate.value_or(0), effect.interval};
  result.naive_gap = gap_between(result.naive, result.replayed);
  result.adjusted_gap = gap_between(result.adjusted, result.replayed);
  result.infidelity = measure_infidelity(result, sample, options.question.level);
  result.agreement = judge(result, options.margin);
  return result;
}

}  // namespace elsewise
