#pragma once

#include <functional>
#include <optional>
#include <string>

#include "harness/replay/agent/shell.h"
#include "harness/run/run.h"

namespace elsewise {

/// Runs the grade command in the final workspace, with the transcript as its input and in
/// ELSEWISE_TRANSCRIPT.
using RunGrader = std::function<ShellResult(const std::string& transcript)>;

/// Sets the run's outcome by its grade command, if it has one. Returns why the grader broke, if it did.
std::optional<std::string> grade(Run& run, const RunGrader& run_grader, const Secrets& secrets);

/// True if the outcome comes from a command.
bool has_grader(const Launch& launch);

/// The workspace's files that a grade command names and that look like its own rather than the agent's
/// work: scripts, tests, fixtures and expected output.
std::vector<fs::path> grader_files_in(const std::string& command, const fs::path& workspace);

}  // namespace elsewise
