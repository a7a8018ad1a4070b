#include "tools/cli/viewer/report.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "support/error.h"
#include "tools/cli/viewer/resources.h"

namespace elsewise::viewer {
namespace {

constexpr std::size_t max_bytes = 8 << 20;

/// The pairs of an effect, taken from each cell of its table in turn, so that the rare cells are not the
/// ones to be left out.
Json rare_cells_first(const Json& pairs) {
  std::map<std::string, int> seen;
  std::multimap<int, const Json*> by_turn;
  for (const Json& pair : pairs) {
    const Json::json_pointer control("/control/passed");
    const Json::json_pointer treated("/treated/0/passed");
    const bool is_pair = pair.contains(control) && pair.contains(treated);
    by_turn.emplace(seen[is_pair ? dump(pair[control]) + dump(pair[treated]) : ""]++, &pair);
  }
  Json ordered = Json::array();
  for (const auto& [turn, pair] : by_turn) ordered.push_back(*pair);
  return ordered;
}

class Gatherer {
 public:
  explicit Gatherer(Store& store) : resources_(store) {}

  const Json& add(const std::string& path) {
    if (const auto found = held_.find(path); found != held_.end()) return found->second;
    const Json& json = held_.emplace(path, resources_.get(path)).first->second;
    bytes_ += dump(json).size();
    return json;
  }

  /// The run, what its steps changed, and how it differs from its parent.
  void add_run(const std::string& id) {
    const Json& run = add("run/" + id);
    add("info/" + id);
    if (const std::string parent = run.value("parent", ""); !parent.empty() && has_room()) {
      add("run/" + parent);
      add("info/" + parent);
      add("diff/" + parent + '/' + id);
    }
    for (const Json& step : run["changed_steps"]) {
      if (has_room()) add("changes/" + id + '/' + dump(step));
    }
  }

  /// Whatever stands under a key "run", at any depth.
  void add_runs_named_in(const Json& json) {
    if (!json.is_structured() || !has_room()) return;
    if (json.contains("run") && json["run"].is_string()) add_if_stored([&] { add_run(json["run"]); });
    for (const auto& [key, value] : json.items()) {
      key == "trials" && value.is_array() ? add_trials(value) : add_runs_named_in(value);
    }
  }

  void add_experiments_on(const std::string& id) {
    Json all = resources_.get("experiments");
    Json& listed = (held_["experiments"] = {{"experiments", Json::array()}})["experiments"];
    std::vector<const Json*> answers;
    for (const Json& entry : all["experiments"]) {
      if (entry["run"] != id || !has_room()) continue;
      listed.push_back(entry);
      answers.push_back(&add("experiment/" + entry["experiment"].get<std::string>()));
    }
    for (const Json* answer : answers) add_runs_named_in(*answer);
  }

  [[nodiscard]] const std::map<std::string, Json>& held() const { return held_; }

 private:
  void add_trials(const Json& pairs) {
    for (const Json& pair : rare_cells_first(pairs)) {
      add_runs_named_in(pair);
      if (!has_room() || !pair.contains("control") || !pair.contains("treated")) continue;
      for (const Json& treated : pair["treated"]) {
        add_if_stored(
            [&] { add("diff/" + pair["control"].value("run", "") + '/' + treated.value("run", "")); });
      }
    }
  }

  /// An answer read from a file may name runs of another store.
  static void add_if_stored(const std::function<void()>& work) {
    try {
      work();
    } catch (const Error&) {
      return;
    }
  }

  [[nodiscard]] bool has_room() const { return bytes_ < max_bytes; }

  Resources resources_;
  std::map<std::string, Json> held_;
  std::size_t bytes_ = 0;
};

}  // namespace

Json run_report(Store& store, const std::string& run_id) {
  Gatherer gatherer(store);
  gatherer.add_run(run_id);
  gatherer.add_runs_named_in(gatherer.add("forks/" + run_id));
  gatherer.add_experiments_on(run_id);
  return {{"start", "run/" + run_id}, {"resources", gatherer.held()}};
}

Json answer_report(Store* store, Json answer) {
  Json resources = Json::object();
  if (store != nullptr) {
    Gatherer gatherer(*store);
    // A listing names every run that there is, and is no request to publish their contents.
    const bool is_listing = answer.contains("runs") && !answer.contains("receipt");
    if (!is_listing) gatherer.add_runs_named_in(answer);
    resources = gatherer.held();
  }
  resources["answer"] = std::move(answer);
  return {{"start", "answer"}, {"resources", std::move(resources)}};
}

}  // namespace elsewise::viewer
