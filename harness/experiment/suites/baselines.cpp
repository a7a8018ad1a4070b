#include "harness/experiment/suites/baselines.h"

#include <nlohmann/json.hpp>

#include "support/error.h"
#include "support/json.h"

namespace elsewise {
namespace {

Json read_all_baselines(const fs::path& file) {
  if (!fs::exists(file)) return Json::object();
  Json all = Json::parse(read_file(file), nullptr, false);
  if (!all.is_object())
    throw bad_input(file.string() + " is not a baseline file", "Remove it, or name another.");
  return all;
}

}  // namespace

Baseline read_baseline(const fs::path& file, const std::string& scenario) {
  Json counts = read_all_baselines(file)[scenario];
  if (!counts.is_object() || !counts["passed"].is_number_integer() || !counts["trials"].is_number_integer()) {
    throw bad_input(file.string() + " has no baseline for '" + scenario + "'",
                    "Store one with 'elsewise test --update-baselines'.");
  }
  return {counts["passed"], counts["trials"]};
}

void write_baseline(const fs::path& file, const std::string& scenario, const Baseline& baseline) {
  Json all = read_all_baselines(file);
  all[scenario] = {{"passed", baseline.passed}, {"trials", baseline.trials}};
  write_file(file, dump(all, 2) + '\n');
}

}  // namespace elsewise
