#include "harness/experiment/blame/blame.h"

#include <doctest/doctest.h>

#include "tests/experiment/planted_agent.h"

namespace elsewise::blame::planted {
namespace {

const Family& plain() { return families.front(); }

/// An agent whose trials break at random, or all of them.
class Breaking : public Agent {
 public:
  Breaking(double chance, std::uint64_t world) : Agent(plain(), Temper::steady, 10, world), chance_(chance) {}

  [[nodiscard]] Result play(const Attempt& attempt) const override {
    Result result = Agent::play(attempt);
    if (draw({attempt.seed, static_cast<std::uint64_t>(attempt.setup.keep)}) < chance_) result.passed.reset();
    return result;
  }

 private:
  double chance_;
};

/// Every trial that would have passed breaks, as where only a long conversation outlasts the provider.
class LosingItsPasses : public Agent {
 public:
  LosingItsPasses() : Agent({.again = 0.8}, Temper::steady, 10, 0) {}

  [[nodiscard]] Result play(const Attempt& attempt) const override {
    Result result = Agent::play(attempt);
    if (result.passed == true) result.passed.reset();
    return result;
  }
};

/// Steps 2 and 3 are tools that overlap, and only the one named is wrong.
class Overlapping : public Planted {
 public:
  explicit Overlapping(int wrong) {
    guilty = {wrong};
    for (int step = 1; step <= 4; ++step) {
      const bool is_model = step == 1 || step == 4;
      recorded.push_back({{.step = step}, is_model, static_cast<int>(is_model), step != 2});
    }
  }

  // Both tools answer otherwise in every rerun, so that only an experiment can tell them apart.
  [[nodiscard]] Result play(const Attempt& attempt) const override {
    Result result{.passed = attempt.setup.keep < 3 || pinned(attempt.setup, guilty[0]) == 1,
                  .model_calls = 1};
    if (pinned(attempt.setup, guilty[0]) == as_recorded) result.passed = false;
    for (int step = attempt.setup.keep + 1; step <= 4; ++step) {
      result.moves.push_back({.step = step, .action = recorded[step - 1].is_model ? 0U : 1U, .answer = 1});
    }
    return result;
  }
};

/// Step 2 draws an id, and half the time step 4 misuses it. The same misuse of another id does no harm.
class DrawsAnId : public Planted {
 public:
  DrawsAnId() {
    guilty = {4};
    for (int step = 1; step <= 5; ++step) recorded.push_back({{.step = step}, true, 1});
  }

  [[nodiscard]] Result play(const Attempt& attempt) const override {
    const Setup& setup = attempt.setup;
    const std::uint64_t id = setup.keep >= 2 ? 0 : attempt.seed;
    const std::optional<Answer> pin = pinned(setup, 4);
    const bool misuses = pin ? pin == as_recorded && id == 0 : setup.keep >= 4 || draw({attempt.seed}) < 0.5;
    Result result{.passed = !misuses, .model_calls = 5 - setup.keep};
    if (setup.keep < 2) result.moves.push_back({.step = 2, .action = id, .answer = 1});
    if (setup.keep < 4) result.moves.push_back({.step = 4, .action = misuses ? id : id + 1, .answer = 1});
    return result;
  }
};

/// Step 2 is always stale, and step 3 checks it one time in five. A passing run has other results at steps 1,
/// 2 and 4, of which the first is harmless and the last follows from step 3.
class StaleLookup : public Planted {
 public:
  StaleLookup() {
    guilty = {3};
    for (int step = 1; step <= 5; ++step) recorded.push_back({{.step = step}, step == 3, 1});
  }

  std::vector<std::vector<Pin>> candidates() override { return {{{4, 1}}, {{1, 1}, {2, 1}}}; }

  [[nodiscard]] Result play(const Attempt& attempt) const override {
    const Setup& setup = attempt.setup;
    const bool checks = pinned(setup, 3).value_or(setup.keep < 3 && draw({attempt.seed}) < 0.2 ? 1 : 0) == 1;
    Result result{.passed = checks || pinned(setup, 2) == 1 || pinned(setup, 4) == 1, .model_calls = 1};
    for (int step = setup.keep + 1; step <= 5; ++step) {
      result.moves.push_back({.step = step, .action = checks && step >= 3 ? 1U : 0U, .answer = 1});
    }
    return result;
  }
};

/// Fails as often as `rates` says for each number of kept steps. Every rerun acts anew, so actions give no
/// clue.
class Curve : public Planted {
 public:
  explicit Curve(std::vector<double> rates) : rates_(std::move(rates)) {
    for (int step = 1; step < std::ssize(rates_); ++step) {
      recorded.push_back({{.step = step}, true, 1});
      if (rates_[step] > rates_[step - 1]) guilty.push_back(step);
    }
  }

  [[nodiscard]] Result play(const Attempt& attempt) const override {
    int keep = attempt.setup.keep;
    for (const Pin& pin : attempt.setup.pins) keep = pin.answer == as_recorded ? pin.step : pin.step - 1;
    Result result{.passed = draw({attempt.seed, static_cast<std::uint64_t>(keep)}) >= rates_[keep]};
    for (int step = attempt.setup.keep + 1; step < std::ssize(rates_); ++step, ++result.model_calls) {
      result.moves.push_back({.step = step, .action = attempt.seed, .answer = 1});
    }
    return result;
  }

 private:
  std::vector<double> rates_;
};

/// In how many of 100 inquiries `holds(subject, diagnosis)`.
int times_on_curve(const std::vector<double>& rates, const auto& holds) {
  int times = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Curve subject(rates);
    times += static_cast<int>(holds(subject, find_blame(subject, {.seed = seed})));
  }
  return times;
}

}  // namespace

TEST_CASE(
    "a standing fault that the agent sometimes gets round is reported beside the step where it did not") {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    StaleLookup subject;
    const Diagnosis diagnosis = find_blame(subject, {.seed = seed});
    CHECK(diagnosis.verdict == Verdict::step);
    CHECK(subject.is_solved_by(diagnosis));
    REQUIRE(diagnosis.standing.size() == 1);
    CHECK(diagnosis.standing[0].step == 2);
  }
}

TEST_CASE("a flat or falling curve gets an innocent step blamed at most one time in twenty") {
  const auto errs = [](const Curve& curve, const Diagnosis& diagnosis) {
    return curve.blames_an_innocent(diagnosis);
  };
  CHECK(times_on_curve(std::vector(9, 0.6), errs) <= 5);
  CHECK(times_on_curve({0.9, 0.9, 0.7, 0.7, 0.2, 0.2, 1, 1, 1}, errs) <= 5);
}

TEST_CASE("the culprit is the largest rise, and not the last chance to recover") {
  CHECK(times_on_curve({0, 0, 0, 0.75, 0.75, 0.75, 0.75, 0.75, 1},
                       [](const Curve&, const Diagnosis& diagnosis) {
                         return !diagnosis.causes.empty() && diagnosis.causes[0].step == 3;
                       }) >= 95);
}

TEST_CASE("two rises in a row are both found") {
  CHECK(times_on_curve({0, 0, 0, 0.5, 0.5, 0.5, 1, 1, 1}, [](const Curve& curve, const Diagnosis& diagnosis) {
          return curve.is_solved_by(diagnosis);
        }) >= 85);
}

TEST_CASE("a run that is hopeless from the start but not from halfway is not doomed") {
  CHECK(times_on_curve({1, 1, 1, 0.4, 0.4, 0.4, 1, 1, 1}, [](const Curve& curve, const Diagnosis& diagnosis) {
          return curve.is_solved_by(diagnosis);
        }) >= 95);
}

TEST_CASE("a precision narrows the interval") {
  Agent agent(plain(), Temper::steady, 10, 0);
  const Interval interval = find_blame(agent, {.precision = 0.15}).causes.at(0).interval;
  CHECK(interval.width() <= 0.3);
  CHECK(interval.contains(0.7));
}

TEST_CASE("every family of planted faults gets its verdict") {
  for (const Family& family : families) {
    CAPTURE(family.name);
    int right = 0;
    for (std::uint64_t world = 0; world < 20; ++world) {
      Agent agent(family, Temper::steady, 12, world);
      const Diagnosis diagnosis = find_blame(agent, {.seed = world});
      CHECK_FALSE(agent.blames_an_innocent(diagnosis));
      right += static_cast<int>(diagnosis.verdict == family.verdict &&
                                diagnosis.relation == family.relation && agent.is_solved_by(diagnosis));
    }
    CHECK(right >= 17);
  }
}

TEST_CASE("the interval covers the true rise, and the repair passes") {
  int covered = 0;
  for (std::uint64_t world = 0; world < 100; ++world) {
    Agent agent(plain(), Temper::restless, 10, world);
    const Diagnosis diagnosis = find_blame(agent, {.seed = world});
    covered += static_cast<int>(diagnosis.causes.at(0).interval.contains(0.7));
    CHECK(agent.play(diagnosis.repair.value_or(Repair{{{19}}}).attempt).passed == true);
  }
  CHECK(covered >= 93);
}

TEST_CASE("a larger budget asks for the same trials first, and no budget is overspent") {
  for (const Family& family : families) {
    Agent whole(family, Temper::restless, 12, 3);
    find_blame(whole, {});
    for (const int budget : {0, 60, 300, 900}) {
      Agent part(family, Temper::restless, 12, 3);
      CHECK(find_blame(part, {.budget = budget}).model_calls <= budget);
      REQUIRE(part.asked.size() <= whole.asked.size());
      CHECK(std::equal(
          part.asked.begin(), part.asked.end(), whole.asked.begin(),
          [](const Attempt& a, const Attempt& b) { return a.setup == b.setup && a.seed == b.seed; }));
    }
  }
}

TEST_CASE("a spent budget says what was narrowed down and what more would cost") {
  Agent agent(plain(), Temper::steady, 20, 1);
  const Diagnosis diagnosis = find_blame(agent, {.budget = 150, .seed = 1});
  CHECK(diagnosis.verdict == Verdict::inconclusive);
  CHECK(diagnosis.limit == Limit::model_calls);
  const auto [first, last] = diagnosis.narrowed.value_or(std::pair(0, 0));
  CHECK(first <= agent.guilty[0]);
  CHECK(last >= agent.guilty[0]);
  CHECK(find_blame(agent, {.budget = 150 + 2 * diagnosis.more_calls, .seed = 1}).verdict == Verdict::step);
}

TEST_CASE("a standing fault with no candidate is doomed, and blames nothing") {
  Agent agent({.in_tools = true, .again = 1}, Temper::steady, 10, 0);
  const Diagnosis diagnosis = find_blame(agent, {});
  CHECK(diagnosis.verdict == Verdict::doomed);
  CHECK(diagnosis.causes.empty());
}

TEST_CASE("two causes that are both needed share the blame, and one repair is enough") {
  Agent agent({.faults = 2, .in_tools = true, .again = 0, .relation = Relation::together}, Temper::steady, 10,
              0);
  const Diagnosis diagnosis = find_blame(agent, {});
  CHECK(diagnosis.causes.at(0).share == doctest::Approx(0.5));
  CHECK(diagnosis.repair.value_or(Repair{}).attempt.setup.pins.size() == 1);
}

TEST_CASE("two causes that are each enough need two repairs") {
  Agent agent({.faults = 2, .relation = Relation::alone}, Temper::steady, 10, 0);
  CHECK(find_blame(agent, {}).repair.value_or(Repair{}).attempt.setup.pins.size() == 2);
}

TEST_CASE("of tools that overlap, the one whose repair passes is blamed") {
  for (const int wrong : {2, 3}) {
    Overlapping subject(wrong);
    const Diagnosis diagnosis = find_blame(subject, {});
    CHECK(subject.is_solved_by(diagnosis));
    CHECK(diagnosis.causes.at(0).batch.empty());
  }
}

TEST_CASE("a step that only draws an id for the fault to use is not blamed") {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    DrawsAnId subject;
    CHECK(subject.is_solved_by(find_blame(subject, {.seed = seed})));
  }
}

TEST_CASE("a run is not doomed where the trials that broke may have been its passes") {
  LosingItsPasses agent;
  const Diagnosis diagnosis = find_blame(agent, {});
  CHECK(diagnosis.verdict == Verdict::inconclusive);
  CHECK(diagnosis.limit == Limit::broken);
}

TEST_CASE("a few broken trials are borne, and many end the inquiry") {
  Breaking few(0.05, 2);
  CHECK(few.is_solved_by(find_blame(few, {})));
  Breaking all(1, 2);
  const Diagnosis diagnosis = find_blame(all, {});
  CHECK(diagnosis.verdict == Verdict::inconclusive);
  CHECK(diagnosis.limit == Limit::broken);
}

}  // namespace elsewise::blame::planted
