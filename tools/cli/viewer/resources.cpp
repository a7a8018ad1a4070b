#include "tools/cli/viewer/resources.h"

#include <nlohmann/json.hpp>

#include "harness/experiment/comparison.h"
#include "harness/experiment/experiment_store.h"
#include "harness/run/run_json.h"
#include "harness/run/run_store.h"
#include "support/error.h"
#include "support/text.h"
#include "tools/cli/viewer/edited_lines.h"

namespace elsewise::viewer {
namespace {

Json listing(const std::vector<RunInfo>& runs) {
  Json list = Json::array();
  for (const RunInfo& info : runs) list.push_back(info_json(info));
  return {{"runs", std::move(list)}};
}

Json forks_of(Store& store, const std::string& id) {
  std::vector<RunInfo> children = list_children(store, find_run(store, id).id);
  std::erase_if(children, [](const RunInfo& info) { return info.kind != RunKind::fork; });
  return listing(children);
}

Json timeline(const Run& run) {
  Json changed = Json::array();
  const Snapshot* before = &run.initial;
  for (const Step& step : run.steps) {
    if (step.number == 0) continue;
    if (step.after != *before) changed.push_back(step.number);
    before = &step.after;
  }
  Json json = run_json(run);
  json["changed_steps"] = std::move(changed);
  return json;
}

Json changes_at(Store& store, const Run& run, const std::string& number) {
  const Step& step = find_step(run, number);
  const Snapshot& before = snapshot_before(run, step);
  Json changes = changes_json(store, before, step.after);
  add_edited_lines(store, before, step.after, changes);
  return changes;
}

Json comparison(Store& store, const Run& left, const Run& right) {
  Json json = comparison_json(store, left, right);
  add_edited_lines(store, left.final, right.final, json["changes"]);
  return json;
}

Json experiment(Store& store, const std::string& id) {
  Json json = load_experiment(store, id);
  if (json.is_null()) throw bad_input("there is no experiment '" + id + "'");
  return json;
}

}  // namespace

Json Resources::get(const std::string& path) {
  const std::vector<std::string> parts = split(path, '/');
  const auto is = [&](std::string_view name, std::size_t ids) {
    return parts.front() == name && parts.size() == ids + 1;
  };
  if (is("runs", 0))
    return listing(list_runs(store_, {RunKind::recording, RunKind::fork, RunKind::imported}));
  if (is("info", 1)) return info_json(find_run(store_, parts[1]));
  if (is("run", 1)) return timeline(*run(parts[1]));
  if (is("forks", 1)) return forks_of(store_, parts[1]);
  if (is("changes", 2)) return changes_at(store_, *run(parts[1]), parts[2]);
  if (is("diff", 2)) return comparison(store_, *run(parts[1]), load_run(store_, parts[2]));
  if (is("experiments", 0)) return {{"experiments", list_experiments(store_)}};
  if (is("experiment", 1)) return experiment(store_, parts[1]);
  throw bad_input("there is nothing at " + path);
}

std::shared_ptr<const Run> Resources::run(const std::string& id) {
  const std::lock_guard lock(mutex_);
  if (!last_run_ || last_run_->info.id != id || last_run_->info.ending == Ending::unfinished)
    last_run_ = std::make_shared<const Run>(load_run(store_, id));
  return last_run_;
}

}  // namespace elsewise::viewer
