#include "harness/formats/trajectories/run_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/formats/tables/cells.h"
#include "harness/run/run_store.h"
#include "support/error.h"
#include "support/json_span.h"
#include "support/text.h"

namespace elsewise {
namespace {

/// The tags in which importers keep how a run ended.
bool is_result_tag(const std::string& tag) {
  return tag == "exit_status" || tag == "verdict" || tag.starts_with("score.");
}

/// Labels, even where they are written as numbers: task 7 is not between task 6 and task 8.
bool is_label(const std::string& name) {
  return name == "run" || name == "name" || name == "source" || name == "task";
}

std::size_t prompt_length(const Run& run) {
  const auto first = std::ranges::find(run.steps, StepKind::model, &Step::kind);
  std::size_t length = 0;
  if (first == run.steps.end()) return length;
  for (const Message& message : first->input) length += message.role == Role::user ? message.text.size() : 0;
  return length;
}

std::string csv_cell(const std::string& text) {
  const std::size_t start = text.find_first_not_of(' ');
  const bool is_formula = start != std::string::npos &&
                          std::string_view("=+-@\t\r\n").find(text[start]) != std::string_view::npos &&
                          !JsonSpan::parse(text).number();
  const std::string cell = is_formula ? '\'' + text : text;
  return cell.find_first_of(",;\"\t\r\n") == std::string::npos ? cell
                                                               : '"' + replace_all(cell, "\"", "\"\"") + '"';
}

}  // namespace

std::vector<RunInfo> original_runs(Store& store) {
  std::vector<RunInfo> runs = list_runs(store, {RunKind::recording, RunKind::imported});
  std::ranges::reverse(runs);
  return runs;
}

RunTable::RunTable(Store& store, const std::vector<RunInfo>& runs) : size_(runs.size()) {
  store.reading([&] {
    for (; row_ < size_; ++row_) add_run(load_run(store, runs[row_].id));
  });
  add_tags(runs);
}

RunTable::RunColumn& RunTable::column(const std::string& name, bool at_start, const std::string& usual) {
  const auto [position, is_new] = positions_.emplace(name, columns_.size());
  if (is_new) columns_.push_back({name, at_start, std::vector(size_, usual), std::vector<Steps>(size_)});
  return columns_[position->second];
}

const RunTable::RunColumn* RunTable::find(const std::string& name) const {
  return positions_.contains(name) ? &columns_[positions_.at(name)] : nullptr;
}

void RunTable::add_run(const Run& run) {
  const RunInfo& info = run.info;
  const auto before = [&](const char* name, const auto& value) {
    column(name, true).cells[row_] = fmt::to_string(value);
  };
  const auto after = [&](const char* name, const auto& value) {
    column(name, false).cells[row_] = fmt::to_string(value);
  };
  const auto errors = [&](StepKind kind) {
    return std::ranges::count_if(run.steps,
                                 [&](const Step& step) { return step.kind == kind && step.is_error; });
  };
  std::set<std::string> tools;
  for (const Step& step : run.steps) {
    if (step.kind == StepKind::tool) tools.insert(step.name);
  }
  before("run", info.id);
  before("name", info.name);
  before("source", info.kind == RunKind::imported ? info.name.substr(0, info.name.rfind('#')) : "recorded");
  before("model", info.model);
  before("prompt_length", prompt_length(run));
  after("passed", !info.outcome ? "" : info.outcome->passed ? "1" : "0");
  after("score", info.outcome && info.outcome->score ? fmt::to_string(*info.outcome->score) : "");
  after("model_calls", info.model_steps);
  after("tool_calls", info.tool_steps);
  after("input_tokens", info.usage.input_tokens);
  after("output_tokens", info.usage.output_tokens);
  after("model_errors", errors(StepKind::model));
  after("tool_errors", errors(StepKind::tool));
  after("tools", fmt::join(tools, " "));
  add_tools(run);
}

void RunTable::add_tools(const Run& run) {
  const auto mark = [&](const std::string& name, const Step& step, bool holds) {
    RunColumn& flags = column(name, false, "0");
    Steps& steps = flags.steps[row_];
    steps.last = step.number;
    if (holds && steps.first == 0) steps.first = step.number;
    if (holds) flags.cells[row_] = "1";
  };
  column("tool_error", false, "0");
  for (const Step& step : run.steps) {
    if (step.kind != StepKind::tool) continue;
    mark("tool_error", step, step.is_error);
    mark("used." + step.name, step, true);
    mark("error." + step.name, step, step.is_error);
  }
}

void RunTable::add_tags(const std::vector<RunInfo>& runs) {
  const std::size_t own_columns = columns_.size();
  for (std::size_t row = 0; row < size_; ++row) {
    for (const auto& [tag, value] : runs[row].tags) {
      const bool is_taken = positions_.contains(tag) && positions_.at(tag) < own_columns;
      column(is_taken ? "tag." + tag : tag, !is_result_tag(tag)).cells[row] = value;
    }
  }
}

Table RunTable::table() const {
  Sheet sheet;
  for (const RunColumn& source : columns_) {
    Cells& cells = sheet.columns.emplace_back(source.name);
    for (const std::string& cell : source.cells) cells.add(cell);
  }
  Table typed = typed_table(std::move(sheet), '.');
  for (const RunColumn& source : columns_) {
    if (is_label(source.name))
      typed = typed.with(text_column(source.name, {source.cells.begin(), source.cells.end()}));
  }
  return typed;
}

std::string RunTable::csv() const {
  std::string text;
  for (std::size_t line = 0; line <= size_; ++line) {
    for (const RunColumn& source : columns_)
      text += csv_cell(line == 0 ? source.name : source.cells[line - 1]) + ',';
    if (!columns_.empty()) text.back() = '\n';
  }
  return text;
}

bool RunTable::is_settled_at_start(const std::string& name) const {
  return find(name) != nullptr && find(name)->at_start;
}

/// A call's absence is known only at the end, so every treated run must have made the calls that the
/// covariate is about, and made them all before the treatment.
bool RunTable::precedes(const RunColumn& covariate, const RunColumn& treatment) const {
  bool any_treated = false;
  for (std::size_t row = 0; row < size_; ++row) {
    const int onset = treatment.steps[row].first;
    if (onset != 0 && (covariate.steps[row].last == 0 || covariate.steps[row].last >= onset)) return false;
    any_treated |= onset != 0;
  }
  return any_treated;
}

void RunTable::require_settled_before(const std::vector<std::string>& covariates,
                                      const std::vector<std::string>& treatment) const {
  for (const std::string& name : covariates) {
    for (const std::string& cause : treatment) {
      if (find(name) == nullptr || find(cause) == nullptr || is_settled_at_start(name) ||
          precedes(*find(name), *find(cause)))
        continue;
      throw refusal(
          fmt::format("'{}' is measured after the treatment '{}', which may have caused it", name, cause),
          "Adjusting for it would bias the estimate. Adjust for what was fixed before: tags, task, model, "
          "prompt_length.");
    }
  }
}

}  // namespace elsewise
