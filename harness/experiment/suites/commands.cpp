#include "harness/experiment/suites/commands.h"

#include <fmt/format.h>

#include "support/text.h"

namespace elsewise {

std::vector<std::string> rename_files(std::vector<std::string> command, const Rename& rename) {
  for (std::string& word : command) {
    const bool is_program = &word == &command.front();
    if (is_program && word.find('/') == std::string::npos) continue;
    const std::optional<fs::path> path = rename(word);
    if (!path || path == fs::path(word).lexically_normal()) continue;
    word = is_program && !path->has_parent_path() ? "." / *path : *path;
  }
  return command;
}

std::string rename_files(const std::string& command, const Rename& rename) {
  std::vector<std::string> words = split(command, ' ');
  std::vector<std::string> bare = words;
  for (std::string& word : bare) {
    if (word.size() > 2 && word.front() == word.back() && (word.front() == '\'' || word.front() == '"'))
      word = word.substr(1, word.size() - 2);
  }
  const std::vector<std::string> renamed = rename_files(bare, rename);
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (renamed[i] != bare[i]) words[i] = shell_quote(renamed[i]);
  }
  return fmt::format("{}", fmt::join(words, " "));
}

bool is_file(const fs::path& path) {
  std::error_code unusable;
  return fs::is_regular_file(path, unusable);
}

}  // namespace elsewise
