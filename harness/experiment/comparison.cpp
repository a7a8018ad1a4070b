#include "harness/experiment/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <span>

#include "harness/run/run_json.h"
#include "snapshots/databases.h"
#include "snapshots/snapshot.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

/// How far ahead the runs are searched for a step at which they meet again.
constexpr std::size_t lookahead = 24;
constexpr std::size_t max_listed_files = 200;

struct Signed {
  const Step* step;
  Hash signature;
};

/// Many logs leave out the system prompt, and that is no difference between two runs.
bool omits_system_prompt(const Run& run) {
  return run.info.kind == RunKind::imported && std::ranges::none_of(run.steps, [](const Step& step) {
           return std::ranges::count(step.input, Role::system, &Message::role) > 0 && step.number > 0;
         });
}

std::vector<Signed> signed_steps(const Run& run, const Run& other) {
  const bool compares_system = !omits_system_prompt(run) && !omits_system_prompt(other);
  // Logs also differ in whether they trim a prompt.
  const bool trims = run.info.kind == RunKind::imported || other.info.kind == RunKind::imported;
  std::vector<Signed> steps;
  for (const Step& step : run.steps) {
    if (step.number == 0) continue;
    std::vector<std::string_view> parts = {step.name, step.arguments, step.result, step.reply.text,
                                           step.is_error ? "error" : ""};
    for (const Message& message : step.input) {
      if (compares_system || message.role != Role::system)
        parts.push_back(trims ? trim(message.text) : std::string_view(message.text));
    }
    for (const ToolCall& call : step.reply.calls) parts.insert(parts.end(), {call.name, call.arguments});
    steps.push_back({&step, sha256(fmt::format("{}", fmt::join(parts, "\x1f")))});
  }
  return steps;
}

using Steps = std::span<const Signed>;

/// How many steps of each to pass over to reach the nearest equal ones.
std::optional<std::pair<std::size_t, std::size_t>> next_meeting(Steps left, Steps right) {
  for (std::size_t distance = 0; distance <= lookahead; ++distance) {
    for (std::size_t i = 0; i <= distance; ++i) {
      const std::size_t j = distance - i;
      if (i < left.size() && j < right.size() && left[i].signature == right[j].signature)
        return std::pair(i, j);
    }
  }
  return std::nullopt;
}

Json tables_json(Store& store, const Hash& before, const Hash& after, const fs::path& path) {
  Json tables = Json::array();
  for (const TableChange& table : diff_databases(store, before, after, path)) {
    Json rows = Json::array();
    for (const RowChange& row : table.examples)
      rows.push_back({{"before", row.before}, {"after", row.after}});
    tables.push_back({{"table", table.table},
                      {"schema_changed", table.schema_changed},
                      {"added", table.added},
                      {"removed", table.removed},
                      {"changed", table.changed},
                      {"rows", rows}});
  }
  return tables;
}

}  // namespace

std::vector<AlignedSteps> align_steps(const Run& left_run, const Run& right_run) {
  const std::vector<Signed> all_left = signed_steps(left_run, right_run);
  const std::vector<Signed> all_right = signed_steps(right_run, left_run);
  Steps left = all_left;
  Steps right = all_right;
  std::vector<AlignedSteps> aligned;
  const auto take = [](Steps& steps, bool wanted) {
    return wanted && !steps.empty() ? std::exchange(steps, steps.subspan(1)).front().step : nullptr;
  };
  while (!left.empty() || !right.empty()) {
    const auto [i, j] = next_meeting(left, right).value_or(std::pair(1, 1));
    const bool same = i + j == 0;
    aligned.push_back({take(left, same || i > 0), take(right, same || j > 0), same});
  }
  return aligned;
}

const Snapshot& snapshot_before(const Run& run, const Step& step) {
  const Snapshot* before = &run.initial;
  for (const Step& earlier : run.steps) {
    if (earlier.number > 0 && earlier.ended < step.began) before = &earlier.after;
  }
  return *before;
}

Json changes_json(Store& store, const Snapshot& before, const Snapshot& after) {
  constexpr std::array types = {"added", "removed", "modified"};
  constexpr std::array kinds = {"file", "database", "folder", "link", "left out"};
  Json files = Json::array();
  std::size_t more = 0;
  for (std::size_t i = 0; i < std::min(before.folders.size(), after.folders.size()); ++i) {
    for (const FileChange& change : diff_snapshots(store, before.folders[i], after.folders[i])) {
      if (files.size() == max_listed_files) {
        ++more;
        continue;
      }
      files.push_back({{"path", change.path.string()},
                       {"folder", i},
                       {"change", types.at(static_cast<std::size_t>(change.type))},
                       {"kind", kinds.at(static_cast<std::size_t>(change.kind))}});
      try {
        if (change.kind == FileKind::database)
          files.back()["tables"] = tables_json(store, before.folders[i], after.folders[i], change.path);
      } catch (const Error& unreadable) {
        files.back()["problem"] = unreadable.what();
      }
    }
  }
  Json json = {{"files", std::move(files)}, {"more_files", more}};
  if (before.state != after.state) json["state"] = {{"before", before.state}, {"after", after.state}};
  return json;
}

std::string changes_text(const Json& changes) {
  std::vector<std::vector<std::string>> rows;
  for (const Json& file : changes["files"]) {
    rows.push_back({file["change"], file["path"]});
    for (const Json& table : file.value("tables", Json::array())) {
      for (const Json& row : table["rows"]) {
        for (const auto& [side, mark] : {std::pair("before", '-'), std::pair("after", '+')}) {
          if (!row[side].empty())
            rows.push_back({"", fmt::format("  {} {} {}", mark, table["table"].get<std::string>(),
                                            excerpt(dump(row[side]), 90))});
        }
      }
    }
  }
  if (changes["more_files"] != 0)
    rows.push_back({"", "and " + counted(changes["more_files"].get<int>(), "more file")});
  if (changes.contains("state"))
    rows.push_back({"state", excerpt(changes["state"]["after"].get<std::string>(), 100)});
  return rows.empty() ? "" : "\nIn the environment:\n" + columns(rows);
}

Json comparison_json(Store& store, const Run& left, const Run& right) {
  const auto number = [](const Step* step) { return step != nullptr ? Json(step->number) : Json(); };
  Json steps = Json::array();
  Json first_difference;
  for (const AlignedSteps& pair : align_steps(left, right)) {
    steps.push_back({{"left", number(pair.left)}, {"right", number(pair.right)}, {"same", pair.same}});
    if (!pair.same && first_difference.is_null())
      first_difference = number(pair.left != nullptr ? pair.left : pair.right);
  }
  const Json changes = changes_json(store, left.final, right.final);
  return {{"left", info_json(left.info)},
          {"right", info_json(right.info)},
          {"identical", first_difference.is_null() && changes["files"].empty() && !changes.contains("state")},
          {"compares_system_prompts", omits_system_prompt(left) == omits_system_prompt(right)},
          {"first_difference", first_difference},
          {"steps", std::move(steps)},
          {"changes", changes}};
}

}  // namespace elsewise
