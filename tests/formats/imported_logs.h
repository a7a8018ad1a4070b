#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <string>
#include <vector>

#include "harness/formats/trajectories/import.h"
#include "harness/run/run_store.h"

namespace elsewise::testing {

/// A store, and a folder to write logs in.
struct ImportedLogs {
  ImportedFile import(std::string_view content, const std::string& name = "log.json", const Tags& tags = {}) {
    write_file(folder.path() / name, content);
    return import_paths(store, {folder.path() / name}, tags).at(0);
  }

  /// The one run of a log that is understood in full.
  Run only_run(std::string_view content) {
    const ImportedFile file = import(content);
    REQUIRE(file.error == "");
    REQUIRE(file.problems.count == 0);
    REQUIRE(file.runs.size() == 1);
    return load_run(store, file.runs[0].info.id);
  }

  TemporaryFolder folder;
  Store store{folder.path() / "store.db", Store::Open::or_create};
};

/// A run's steps on one line: a reply's text in quotes, a tool as name(arguments)=result, "!" for an error
/// and "@N" for a conversation other than the first.
inline std::string outline(const Run& run) {
  std::vector<std::string> words;
  for (const Step& step : run.steps) {
    if (step.kind == StepKind::aside) continue;
    std::string word = step.kind == StepKind::model ? fmt::format("'{}'", step.reply.text)
                                                    : fmt::format("{}({})={}", step.name, step.arguments,
                                                                  step.has_result ? step.result : "?");
    if (step.is_error) word += '!';
    if (step.conversation != 0) word += fmt::format("@{}", step.conversation);
    words.push_back(std::move(word));
  }
  return fmt::to_string(fmt::join(words, " "));
}

}  // namespace elsewise::testing
