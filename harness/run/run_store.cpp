#include "harness/run/run_store.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>
#include <random>

#include "harness/run/layout.h"
#include "support/error.h"
#include "support/json.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr std::int64_t header_slot = 0;  // the steps follow it
constexpr int max_ancestors = 1000;
constexpr std::array run_kinds = {RunKind::recording, RunKind::fork, RunKind::trial, RunKind::imported};

/// The fields of RunInfo that a record has no column for.
void summary_fields(auto& info, auto field) {
  field("tags", info.tags);
  field("seed", info.seed);
  field("shared_until", info.shared_until);
  field("forked_at", info.forked_at);
  field("change", info.change);
  field("ending", info.ending);
  field("problem", info.problem);
  field("exit_status", info.exit_status);
  field("model", info.model);
  field("model_steps", info.model_steps);
  field("tool_steps", info.tool_steps);
  field("live_calls", info.live_calls);
  field("input_tokens", info.usage.input_tokens);
  field("output_tokens", info.usage.output_tokens);
}

Record record_of(const RunInfo& info) {
  Json summary = Json::object();
  summary_fields(info, [&]<class Value>(const char* key, const Value& value) {
    if (value != Value()) summary[key] = value;
  });
  if (info.outcome) {
    summary["passed"] = info.outcome->passed;
    if (info.outcome->score) summary["score"] = *info.outcome->score;
    if (!info.outcome->detail.empty()) summary["detail"] = info.outcome->detail;
  }
  return {info.id,      std::string(name_of(info.kind)), info.name, info.parent, info.key, info.created_ms,
          dump(summary)};
}

std::optional<RunInfo> info_of(const Record& record) {
  const auto* kind = std::ranges::find_if(run_kinds, [&](RunKind k) { return name_of(k) == record.kind; });
  if (kind == run_kinds.end()) return std::nullopt;
  RunInfo info{.id = record.id,
               .name = record.name,
               .kind = *kind,
               .created_ms = record.created_ms,
               .parent = record.parent,
               .key = record.key};
  const Json summary = Json::parse(record.summary);
  summary_fields(info, [&](const char* key, auto& value) {
    if (const auto found = summary.find(key); found != summary.end()) found->get_to(value);
  });
  if (summary.contains("passed")) {
    info.outcome = Outcome{.passed = summary["passed"].get<bool>(), .detail = summary.value("detail", "")};
    if (summary.contains("score")) info.outcome->score = summary["score"].get<double>();
  }
  return info;
}

std::vector<RunInfo> query_runs(Store& store, const RecordQuery& query) {
  std::vector<RunInfo> runs;
  for (const Record& record : store.find(query)) {
    if (auto info = info_of(record)) runs.push_back(std::move(*info));
  }
  return runs;
}

bool is_shared(const RunInfo& info, const Step& step) {
  return !info.parent.empty() && step.ended <= info.shared_until;
}

std::map<int, Step> load_steps(Store& store, const RunInfo& info, int depth) {
  std::map<int, Step> steps;
  if (!info.parent.empty()) {
    const auto parents = query_runs(store, {.id_prefix = info.parent});
    if (parents.empty() || depth > max_ancestors) {
      throw bad_input(
          fmt::format("run {} was forked from {}, which is not in the store", info.id, info.parent));
    }
    steps = load_steps(store, parents.front(), depth + 1);
    std::erase_if(steps, [&](const auto& entry) { return !is_shared(info, entry.second); });
    for (auto& [id, step] : steps) {
      if (step.source == Source::live) step.source = Source::recorded;
    }
  }
  for (const auto& [slot, bundle] : store.parts(info.id)) {
    if (slot != header_slot) unpack_steps(store, bundle, steps);
  }
  return steps;
}

}  // namespace

std::string new_id() {
  std::random_device device;
  return fmt::format("{:08x}{:08x}", device(), device());
}

std::int64_t now_ms() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

void save_header(Store& store, const Run& run) {
  store.transaction([&] {
    store.save(record_of(run.info));
    store.set_parts(run.info.id, {{header_slot, pack_header(store, run)}});
  });
}

void save_step(Store& store, std::string_view run_id, const Step& step) {
  store.transaction([&] {
    StepBundler alone(store);
    alone.add(step);
    store.set_parts(run_id, alone.finish(step.id));
  });
}

void save_run(Store& store, const Run& run) {
  std::map<int, const Step*> own;
  for (const Step& step : run.steps) {
    if (!is_shared(run.info, step) || step.source == Source::substituted || step.resets) own[step.id] = &step;
  }
  store.transaction([&] {
    StepBundler bundler(store);
    for (const auto& [id, step] : own) bundler.add(*step);
    Parts parts = bundler.finish();
    parts[header_slot] = pack_header(store, run);
    store.save(record_of(run.info));
    store.set_parts(run.info.id, parts);
  });
}

void count_step(RunInfo& info, const Step& step) {
  if (step.kind == StepKind::tool) ++info.tool_steps;
  if (step.kind != StepKind::model) return;
  if (info.model_steps++ == 0) info.model = step.name;
  if (step.source != Source::live) return;
  info.usage.input_tokens += step.usage.input_tokens;
  info.usage.output_tokens += step.usage.output_tokens;
}

RunInfo find_run(Store& store, std::string_view name_or_id) {
  const std::string wanted(name_or_id);
  if (wanted.empty()) throw bad_input("the run's name is empty");
  if (auto named = query_runs(store, {.name = wanted, .limit = 1}); !named.empty()) return named.front();
  const auto matches = query_runs(store, {.id_prefix = wanted, .limit = 2});
  if (matches.size() == 1) return matches.front();
  if (!matches.empty())
    throw bad_input("more than one run's id begins with '" + wanted + "'", "Give more of the id.");
  std::vector<std::string> names;
  for (const RunInfo& info : list_runs(store, {RunKind::recording, RunKind::fork, RunKind::imported})) {
    if (!info.name.empty()) names.push_back(info.name);
  }
  throw bad_input(fmt::format("there is no run '{}' in {}", wanted, store.path().string()),
                  names.empty() ? "'elsewise runs' lists them." : suggest(wanted, names));
}

std::optional<RunInfo> find_run_by_key(Store& store, std::string_view key) {
  const auto runs = query_runs(store, {.key = std::string(key), .limit = 1});
  return runs.empty() ? std::nullopt : std::optional(runs.front());
}

std::vector<RunInfo> list_runs(Store& store, const std::vector<RunKind>& kinds) {
  std::vector<RunInfo> runs;
  for (const RunKind kind : kinds) {
    std::ranges::move(query_runs(store, {.kind = std::string(name_of(kind))}), std::back_inserter(runs));
  }
  std::ranges::stable_sort(runs, std::greater(), &RunInfo::created_ms);
  return runs;
}

std::vector<RunInfo> list_children(Store& store, std::string_view id) {
  return query_runs(store, {.parent = std::string(id)});
}

Run load_run(Store& store, std::string_view name_or_id) {
  Run run;
  store.reading([&] {
    run.info = find_run(store, name_or_id);
    unpack_header(store, store.parts(run.info.id)[header_slot], run);
    for (auto& [id, step] : load_steps(store, run.info, 0)) run.steps.push_back(std::move(step));
  });
  number_steps(run.steps);
  return run;
}

}  // namespace elsewise
