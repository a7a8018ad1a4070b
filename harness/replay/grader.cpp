#include "harness/replay/grader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "harness/run/run_json.h"
#include "support/json_span.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr int first_broken_status = 125;  // then the shell's "cannot run", and 128 plus a signal
constexpr std::size_t detail_bytes = 1000;

std::optional<double> last_line_number(std::string_view output) {
  output = trim(output);
  const std::optional<double> number = JsonSpan::parse(output.substr(output.rfind('\n') + 1)).number();
  return number && std::isfinite(*number) ? number : std::nullopt;
}

}  // namespace

std::optional<std::string> grade(Run& run, const RunGrader& run_grader, const Secrets& secrets) {
  if (run.launch.grade == "exit") run.info.outcome = Outcome{.passed = run.info.exit_status == 0};
  if (!has_grader(run.launch)) return std::nullopt;
  run.info.outcome.reset();
  const ShellResult result = run_grader(dump(run_json(run)));
  const std::string printed = secrets.hidden(std::string(trim(result.output + result.errors)));
  const std::string detail = printed.substr(printed.size() - std::min(printed.size(), detail_bytes));
  if (!result.status) return "the grader did not finish\n" + detail;
  const bool signalled = *result.status > 128 && *result.status <= 128 + 64;
  if ((*result.status >= first_broken_status && *result.status < 128) || signalled) {
    return fmt::format("the grader broke, with status {}\n{}", *result.status, detail);
  }
  run.info.outcome = Outcome{*result.status == 0, last_line_number(result.output), detail};
  return std::nullopt;
}

bool has_grader(const Launch& launch) { return !launch.grade.empty() && launch.grade != "exit"; }

std::vector<fs::path> grader_files_in(const std::string& command, const fs::path& workspace) {
  constexpr std::array<std::string_view, 8> extensions = {".py", ".sh", ".js", ".mjs",
                                                          ".ts", ".rb", ".pl", ".bash"};
  constexpr std::array hints = {"test", "expect", "fixture", "golden", "grade", "check", "verify"};
  std::vector<fs::path> files;
  int position = 0;
  for (const std::string& word : split(replace_all(replace_all(command, "'", ""), "\"", ""), ' ')) {
    if (word.empty() || word.starts_with('-')) continue;
    const fs::path path = (workspace / word.substr(0, word.find("::"))).lexically_normal();
    const bool is_script =
        position == 0 ||
        (position == 1 && std::ranges::find(extensions, path.extension().native()) != extensions.end());
    const auto is_hinted = [&](const char* hint) {
      return lower(path.lexically_relative(workspace).native()).find(hint) != std::string::npos;
    };
    ++position;
    if (!is_within(path, workspace) || !(is_script || std::ranges::any_of(hints, is_hinted))) continue;
    std::error_code absent;
    if (fs::is_regular_file(fs::symlink_status(path, absent)))
      files.push_back(path.lexically_relative(workspace));
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path, absent)) {
      if (fs::is_regular_file(entry.symlink_status()) && entry.path().extension() != ".pyc")
        files.push_back(entry.path().lexically_relative(workspace));
    }
  }
  return files;
}

}  // namespace elsewise
