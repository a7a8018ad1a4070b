#include "harness/causal/instruments/compliance.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>

namespace elsewise {
namespace {

/// A whole population, with every unit on both sides of the instrument.
struct Population {
  /// Bit z of `uptake` is the unit's treatment at instrument z, and bit t of `response` its outcome at
  /// treatment t.
  void add(unsigned uptake, unsigned response, double share) {
    for (const unsigned side : {0, 1}) {
      const unsigned treatment = (uptake >> side) & 1;
      data.instrument.push_back(side);
      data.treatment.push_back(treatment);
      data.outcome.push_back((response >> treatment) & 1);
      data.weights.push_back(share);
    }
    effects += share * (response == 0b10 ? 1 : response == 0b01 ? -1 : 0);
    total += share;
  }

  [[nodiscard]] Interval bounds() const {
    const Rows rows = all_rows(data.outcome.size());
    return compliance_of(data, {rows, rows}, 0.95).average_effect->bounds;
  }

  Encouragement data;
  double effects = 0;
  double total = 0;
};

}  // namespace

TEST_CASE("the Balke-Pearl bounds hold the average effect in any population, defiers included") {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    Population population;
    for (int kind = 0; kind < 3; ++kind) population.add(random() % 4, random() % 4, 1 + random() % 9);
    const double effect = population.effects / population.total;
    CHECK(population.bounds().low <= effect + 1e-12);
    CHECK(population.bounds().high >= effect - 1e-12);
  }
}

TEST_CASE("where everyone complies, the bounds meet at the effect") {
  Population population;
  population.add(0b10, 0b10, 3);
  population.add(0b10, 0b01, 1);
  population.add(0b10, 0b11, 6);
  CHECK(population.bounds().low == doctest::Approx(0.2));
  CHECK(population.bounds().high == doctest::Approx(0.2));
}

}  // namespace elsewise
