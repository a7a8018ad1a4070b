#include "harness/causal/models/trees.h"

#include <fmt/format.h>
#include <xgboost/c_api.h>

#include <algorithm>
#include <stdexcept>

namespace elsewise {
namespace {

constexpr std::size_t rows_a_call = 2048;

void check(int status) {
  if (status != 0) throw std::runtime_error(fmt::format("XGBoost failed: {}", XGBGetLastError()));
}

/// The rows' features, one row after another.
std::vector<float> dense(const Design& design, std::span<const Row> rows) {
  const std::size_t width = design.width();
  std::vector<float> cells(rows.size() * width);
  each_block(rows, [&](std::size_t start, std::span<const Row> block) {
    const Values matrix = design.matrix(block);
    for (std::size_t i = 0; i < block.size(); ++i) {
      for (std::size_t j = 0; j < width; ++j) {
        cells[(start + i) * width + j] = std::clamp(matrix[j * block.size() + i], -1e37, 1e37);
      }
    }
  });
  return cells;
}

std::string array_interface(const std::vector<float>& cells, std::size_t width) {
  return fmt::format(R"({{"data": [{}, true], "shape": [{}, {}], "typestr": "<f4", "version": 3}})",
                     reinterpret_cast<std::uintptr_t>(cells.data()), cells.size() / width, width);
}

}  // namespace

Trees::Trees(const Design& design, const Values& target, const Rows& rows, const Values& start,
             TreeOptions options) {
  const bool logistic = options.link == Link::logistic;
  double squares = 0;
  for (std::size_t i = 0; i < rows.size(); ++i)
    squares += std::pow(target[rows[i]] - mean_at(options.link, start[i]), 2);
  const double variance = squares / rows.size();
  if (!logistic && variance > 0) unit_ = std::sqrt(variance);

  DMatrixHandle matrix = nullptr;
  check(XGDMatrixCreateFromMat_omp(dense(design, rows).data(), rows.size(), design.width(), NAN, &matrix, 1));
  const std::unique_ptr<void, decltype(&XGDMatrixFree)> owner(matrix, XGDMatrixFree);
  std::vector<float> labels(rows.size());
  std::vector<float> margins(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    labels[i] = logistic ? target[rows[i]] : (target[rows[i]] - start[i]) / unit_;
    margins[i] = logistic ? start[i] : 0;
  }
  check(XGDMatrixSetFloatInfo(matrix, "label", labels.data(), labels.size()));
  check(XGDMatrixSetFloatInfo(matrix, "base_margin", margins.data(), margins.size()));

  BoosterHandle booster = nullptr;
  check(XGBoosterCreate(&matrix, 1, &booster));
  booster_ = {booster, XGBoosterFree};
  const auto set = [&](const char* name, auto value) {
    check(XGBoosterSetParam(booster, name, fmt::to_string(value).c_str()));
  };
  const double row_weight = logistic ? std::max(variance, 1e-6) : 1;
  set("objective", logistic ? "binary:logistic" : "reg:squarederror");
  set("base_score", logistic ? 0.5 : 0);  // a margin of zero
  set("tree_method", "hist");
  set("max_bin", 32);
  set("nthread", 1);
  set("verbosity", 0);
  set("max_depth", options.depth);
  set("eta", options.rate);
  set("min_child_weight", options.leaf_rows * row_weight);
  set("lambda", options.shrinkage_rows * row_weight);
  for (int tree = 0; tree < options.trees; ++tree) check(XGBoosterUpdateOneIter(booster, tree, matrix));
}

Values Trees::increments(const Design& design, std::span<const Row> rows) const {
  constexpr const char* margins_only = R"({"type": 1, "training": false, "iteration_begin": 0,
      "iteration_end": 0, "strict_shape": false, "missing": NaN, "cache_id": 0})";
  Values increments;
  increments.reserve(rows.size());
  const auto predict = [&](std::size_t, std::span<const Row> block) {
    const std::vector<float> cells = dense(design, block);
    const bst_ulong* shape = nullptr;
    bst_ulong dimensions = 0;
    const float* margins = nullptr;
    check(XGBoosterPredictFromDense(booster_.get(), array_interface(cells, design.width()).c_str(),
                                    margins_only, nullptr, &shape, &dimensions, &margins));
    for (const float margin : std::span(margins, block.size())) increments.push_back(margin * unit_);
  };
  each_block(rows, predict, rows_a_call);
  return increments;
}

}  // namespace elsewise
