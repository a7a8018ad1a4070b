#include <fmt/format.h>

#include "harness/experiment/comparison.h"
#include "harness/run/run_json.h"
#include "harness/run/run_store.h"
#include "support/text.h"
#include "tools/cli/command.h"
#include "tools/cli/run_text.h"

namespace elsewise {
namespace {

std::string aligned_text(const std::vector<AlignedSteps>& aligned) {
  std::vector<std::vector<std::string>> rows;
  const auto add = [&](const char* mark, const Step* step) {
    if (step == nullptr) return;
    std::vector<std::string>& row = rows.emplace_back(step_row(*step));
    row.erase(row.begin() + 3);
    row.insert(row.begin(), mark);
  };
  const auto differs = [&](std::size_t i) { return i < aligned.size() && !aligned[i].same; };
  for (std::size_t i = 0; i < aligned.size(); ++i) {
    if (differs(i)) {
      add("-", aligned[i].left);
      add("+", aligned[i].right);
    } else if (differs(i - 1) || differs(i + 1)) {
      add("", aligned[i].left);
    } else if (rows.empty() || rows.back().size() > 2) {
      rows.push_back({"", "…"});
    }
  }
  return columns(rows);
}

Output run_diff(const Arguments& arguments) {
  Store store(arguments.store_path(), Store::Open::existing);
  const Run left = load_run(store, *arguments.text("RUN"));
  const Run right = load_run(store, *arguments.text("OTHER"));
  const Json json = comparison_json(store, left, right);
  std::string text = "- " + run_summary(left) + "+ " + run_summary(right) + '\n';
  text += json["first_difference"].is_null()
              ? "Their steps are the same.\n"
              : fmt::format("They first differ at step {}.\n", json["first_difference"].get<int>()) +
                    aligned_text(align_steps(left, right));
  if (json["compares_system_prompts"] == false)
    text += "One run's log has no system prompt, so that was not compared.\n";
  return {json, text + changes_text(json["changes"])};
}

}  // namespace

Command diff_command() {
  return {"diff",
          "Compare two runs: their steps, outcomes and final workspaces",
          {"elsewise diff refund-bug fresh-lookup"},
          {{.name = "RUN", .help = "A name or the start of an id", .required = true},
           {.name = "OTHER", .help = "The run to set beside it", .required = true}},
          run_diff};
}

}  // namespace elsewise
