// How often blame finds a planted fault, and what it spends. The argument is the number of runs a family.
#include <fmt/core.h>

#include <string>

#include "tests/experiment/planted_agent.h"

namespace elsewise::blame::planted {
namespace {

/// Shares of the runs, and their mean cost.
struct Score {
  double right = 0;
  double innocent = 0;
  double inconclusive = 0;
  double model_calls = 0;
};

template <typename Make>
Score score(int runs, const Family& family, Options options, Make make) {
  Score score;
  for (int world = 0; world < runs; ++world) {
    auto subject = make(world);
    options.seed = world;
    const Diagnosis diagnosis = find_blame(subject, options);
    score.right += diagnosis.verdict == family.verdict && diagnosis.relation == family.relation &&
                   subject.is_solved_by(diagnosis);
    score.innocent += subject.blames_an_innocent(diagnosis);
    score.inconclusive += diagnosis.verdict == Verdict::inconclusive;
    score.model_calls += static_cast<double>(diagnosis.model_calls);
  }
  return {score.right / runs, score.innocent / runs, score.inconclusive / runs, score.model_calls / runs};
}

Score score(int runs, const Family& family, Temper temper, int turns) {
  return score(runs, family, {}, [&](int world) { return Agent(family, temper, turns, world); });
}

void print(std::string_view name, const Score& score) {
  fmt::print("  {:42} {:6.1f}% {:8.1f}% {:12.1f}% {:12.0f}\n", name, 100 * score.right, 100 * score.innocent,
             100 * score.inconclusive, score.model_calls);
}

void heading(std::string_view title) {
  fmt::print("\n{:44}   right  innocent  inconclusive  model calls\n", title);
}

/// Runs equally many trials after every model step, and blames the largest rise.
Score even_sweep(int runs, Temper temper, int turns, int trials) {
  Score score;
  for (int world = 0; world < runs; ++world) {
    const Agent agent(families[0], temper, turns, world);
    std::pair<int, int> largest{-trials, 0};
    int before = 0;
    for (int step = -1; step < 2 * turns; step += 2) {
      int failed = 0;
      for (int i = 0; i < trials; ++i) {
        const Result result =
            agent.play({{std::max(step, 0)}, static_cast<std::uint64_t>((step + 2) * 1000 + i)});
        failed += static_cast<int>(result.passed == false);
        score.model_calls += 1.0 * result.model_calls / runs;
      }
      if (step > 0) largest = std::max(largest, {failed - before, step});
      before = failed;
    }
    score.right += agent.is_guilty(largest.second) ? 1.0 / runs : 0;
  }
  return score;
}

void against_even_sweep(int runs, Temper temper) {
  for (const int turns : {20, 50, 100}) {
    const Score ours = score(runs, families[0], temper, turns);
    int trials = 1;
    Score sweep;
    // The sweep is let off at 99%: matching a perfect score would be a matter of luck.
    while (sweep.right < std::min(ours.right, 0.99) - 1e-9) sweep = even_sweep(runs, temper, turns, ++trials);
    fmt::print(
        "  {:3} turns: {:.1f}% right for {:.0f} calls; an even sweep of {} trials, {:.1f}% for {:.0f}: "
        "{:.1f} times as many\n",
        turns, 100 * ours.right, ours.model_calls, trials, 100 * sweep.right, sweep.model_calls,
        sweep.model_calls / ours.model_calls);
  }
}

void run(int runs) {
  for (const Temper temper : {Temper::steady, Temper::restless}) {
    heading(temper == Temper::steady ? "A steady agent, 20 turns" : "A restless agent, 20 turns");
    for (const Family& family : families) print(family.name, score(runs, family, temper, 20));
    against_even_sweep(runs, temper);
  }
  heading("The noisy chain, with --min-effect 0.02");
  for (const int length : {16, 64}) {
    print(fmt::format("{} steps", length),
          score(runs, {}, {.min_effect = 0.02}, [&](int world) { return NoisyChain(length, world); }));
  }
}

}  // namespace
}  // namespace elsewise::blame::planted

int main(int argc, char** argv) { elsewise::blame::planted::run(argc > 1 ? std::stoi(argv[1]) : 200); }
