#include <boost/math/distributions/binomial.hpp>
#include <random>

#include "harness/causal/logs/inference.h"
#include "harness/causal/models/cross_fit.h"
#include "harness/causal/models/design.h"
#include "harness/causal/models/folds.h"
#include "harness/causal/table/rows.h"
#include "tests/fixtures.h"

namespace elsewise {
namespace {

const Table small({{"x", {1, 2, missing_value, 6}}, text_column("kind", {"b", "a", "b", ""})});

Values features(const Terms& terms) { return Design(small, terms).matrix(all_rows(small.size())); }

TEST_CASE("terms become features") {
  CHECK(features({"I(x**2)"}) == Values{1, 1, 1, 1, 1, 4, 41.0 / 3, 36, 0, 0, 1, 0});
  CHECK(features({"kind"}) == Values{1, 1, 1, 1, 1, 0, 1, 0, 0, 0, 0, 1});
  CHECK(features({"cut(x,2)"}) == Values{1, 1, 1, 1, 0, 1, 0, 1, 0, 0, 1, 0});
  CHECK(Design(small, {"x:kind"}).name(3) == "x:kind=(missing)");
  CHECK(split_terms(small, {"x + C(x), cut(x,1,2)", "x"}) == Terms{"x", "C(x)", "cut(x,1,2)"});
}

TEST_CASE("one stray word does not turn amounts into categories") {
  const Table table({text_column("cost", {"1", "2", "3", "4", "5", "6", "#DIV/0!"})});
  CHECK_THROWS_WITH(Design(table, {"cost"}), doctest::Contains("#DIV/0!"));
  CHECK(Design(table, {"C(cost)"}).width() == 7);
}

TEST_CASE("a condition never holds where its column is missing") {
  CHECK(filter(small, "x != 2").column("x").values == Values{1, 6});
  CHECK(filter(small, "kind=a|b").size() == 3);
  CHECK(filter(small, "x missing").origin(0) == 3);
}

TEST_CASE("folds keep clusters whole and share out the treated") {
  Values user;
  Values arm;
  for (int row = 0; row < 300; ++row) {
    user.push_back(row % 100);
    arm.push_back(row % 100 < 8);
  }
  const Rows folds = assign_folds(group_by(user), arm, {.folds = 4, .seed = 7});
  Values treated(4);
  for (Row row = 0; row < 300; ++row) {
    CHECK(folds[row] == folds[row % 100]);
    treated[folds[row]] += arm[row];
  }
  CHECK(treated == Values(4, 6));
}

/// The root mean square error of out-of-fold predictions, with three covariates and noise all uniform on [-1,
/// 1].
template <class Truth>
double ensemble_error(Truth truth_at, double noise) {
  std::mt19937_64 random(1);
  const auto uniform = [&] { return static_cast<double>(random() % 2001) / 1000 - 1; };
  std::vector<Column> columns = {{"a"}, {"b"}, {"c"}};
  Values truth;
  Values target;
  for (int row = 0; row < 1500; ++row) {
    for (Column& column : columns) column.values.push_back(uniform());
    truth.push_back(truth_at(columns[0].values[row], columns[1].values[row], columns[2].values[row]));
    target.push_back(truth.back() + noise * uniform());
  }
  const Table table(columns);
  const Values predicted = CrossFit{table, clusters_of(table, ""), {}, {}}.predict(table.names(), target);
  double squares = 0;
  for (Row row = 0; row < table.size(); ++row) squares += std::pow(predicted[row] - truth[row], 2);
  return std::sqrt(squares / table.size());
}

TEST_CASE("the ensemble finds a curve and a product") {
  const auto truth = [](double a, double b, double c) { return std::abs(a) + b * c; };
  CHECK(ensemble_error(truth, 1) < 0.1);  // a line would leave 0.44
}

TEST_CASE("the ensemble grows as close to a product of three as the noise allows") {
  const auto truth = [](double a, double b, double c) { return 5 * a * b * c; };
  CHECK(ensemble_error(truth, 1) < 0.3);  // curves and products of two would leave 0.96
  CHECK(ensemble_error(truth, 0.01) < 0.1);
}

TEST_CASE("the score interval covers where a cell of ten carries most of the weight") {
  for (const double sparse_rate : {0.5, 0.8, 0.9, 0.95, 0.99}) {
    const boost::math::binomial sparse(10, sparse_rate);
    const boost::math::binomial full(90, 0.8);
    double coverage = 0;
    for (int few = 0; few <= 10; ++few) {
      for (int many = 50; many <= 90; ++many) {
        const Interval interval = score_interval({{1, few / 10.0, 10}, {-1, many / 90.0, 90}}, 0.95);
        if (interval.contains(sparse_rate - 0.8)) coverage += pdf(sparse, few) * pdf(full, many);
      }
    }
    CAPTURE(sparse_rate);
    CHECK(coverage > 0.94);
  }
}

}  // namespace
}  // namespace elsewise
