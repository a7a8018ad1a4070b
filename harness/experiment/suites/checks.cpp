#include "harness/experiment/suites/checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "harness/dialects/dialect.h"
#include "snapshots/databases.h"
#include "snapshots/snapshot.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

using Violation = std::optional<std::string>;
constexpr std::size_t shown_width = 80;

/// The call of this tool after the fork. One that was asked for and never answered counts too: that is all
/// that the model proxy sees of an agent's last call.
const Step* call_after_fork(const Run& trial, const std::string& tool) {
  const Step* asked = nullptr;
  for (const Step& step : trial.steps) {
    if (step.ended <= trial.info.shared_until) continue;
    if (step.kind == StepKind::tool && step.name == tool) return &step;
    if (asked == nullptr && std::ranges::count(step.reply.calls, tool, &ToolCall::name) > 0) asked = &step;
  }
  return asked;
}

std::vector<std::string> known_tools(const Run& run) {
  std::set<std::string> names;
  for (const Step& step : run.steps) {
    if (step.kind == StepKind::tool) names.insert(step.name);
    const Dialect* dialect = step.kind == StepKind::model ? dialect_named(step.http.dialect) : nullptr;
    if (dialect == nullptr) continue;
    const std::string body = step.http.request.bytes();
    for (const std::string& name : dialect->read_envelope(step.http.path, JsonSpan::parse(body)).tools)
      names.insert(name);
  }
  return {names.begin(), names.end()};
}

Violation find_violation(Store& /*store*/, const ToolCalled& use, const Run& trial) {
  const Step* call = call_after_fork(trial, use.tool);
  if ((call != nullptr) == use.wanted) return std::nullopt;
  return use.wanted ? "it was not called after the fork"
                    : fmt::format("it was called at step {}", call->number);
}

Violation find_violation(Store& store, const QueryGives& check, const Run& trial) {
  const Json rows = query_database(store, trial.final.folders.front(), check.database, check.query).rows;
  Json flat = Json::array();
  for (const Json& row : rows) flat.insert(flat.end(), row.begin(), row.end());
  const Json expected = Json::parse(check.expected);
  const Json one = expected.is_boolean() ? Json(expected.get<bool>() ? 1 : 0) : expected;
  const bool is_line = rows.size() == 1 || flat.size() == rows.size();
  if (rows == expected || (is_line && flat == expected) || flat == Json::array({one})) return std::nullopt;
  return "it gave " + excerpt(dump(flat.size() == 1 ? flat.front() : rows), shown_width);
}

Violation find_violation(Store& store, const FileIs& check, const Run& trial) {
  const fs::path path = (check.path / "").lexically_normal().parent_path();
  const Hash& workspace = trial.final.folders.front();
  const auto content = read_snapshot_file(store, workspace, path);
  const bool exists =
      content || std::ranges::count(list_snapshot(store, workspace), path, &FileEntry::path) > 0;
  if (exists != check.exists) return exists ? "it exists" : "it does not exist";
  const std::string text = content.value_or("");
  if ((check.equals && trim(text) != trim(*check.equals)) ||
      (check.contains && text.find(*check.contains) == std::string::npos) ||
      (check.lacks && text.find(*check.lacks) != std::string::npos)) {
    return "it holds '" + excerpt(text, shown_width) + "'";
  }
  return std::nullopt;
}

}  // namespace

std::string describe(const Check& check) {
  if (const auto* use = std::get_if<ToolCalled>(&check))
    return use->tool + (use->wanted ? " is called" : " is never called");
  if (const auto* sql = std::get_if<QueryGives>(&check))
    return fmt::format("{} gives {}", excerpt(sql->query, shown_width), excerpt(sql->expected, shown_width));
  const auto& file = std::get<FileIs>(check);
  std::string text;
  for (const auto& [verb, part] :
       {std::pair{"holds", file.equals}, {"contains", file.contains}, {"lacks", file.lacks}}) {
    if (part)
      text += fmt::format("{} {} '{}'", text.empty() ? "" : " and", verb, excerpt(*part, shown_width));
  }
  return file.path.string() + (!text.empty() ? text : file.exists ? " exists" : " does not exist");
}

void try_on_recording(const Check& check, const Run& recording) {
  if (const auto* file = std::get_if<FileIs>(&check);
      file != nullptr && !is_within("/workspace" / file->path, "/workspace"))
    throw bad_input(file->path.string() + " is not a path inside the workspace, relative to it");
  const auto* use = std::get_if<ToolCalled>(&check);
  if (use == nullptr || use->wanted) return;
  // Today's code may have a new tool, so only a near miss is taken for a mistake.
  const std::vector<std::string> tools = known_tools(recording);
  const std::string advice = suggest(use->tool, tools);
  if (std::ranges::count(tools, use->tool) == 0 && advice.starts_with("Did you mean"))
    throw bad_input("the recorded agent has no tool '" + use->tool + "', so it could never be called",
                    advice);
}

bool stays_violated(const Check& check) {
  const auto* use = std::get_if<ToolCalled>(&check);
  return use != nullptr && !use->wanted;
}

Violation violation(Store& store, const Check& check, const Run& trial) {
  try {
    return std::visit([&](const auto& kind) { return find_violation(store, kind, trial); }, check);
  } catch (const Error& error) {  // the agent may have dropped the table, or never made the database
    return error.what();
  }
}

}  // namespace elsewise
