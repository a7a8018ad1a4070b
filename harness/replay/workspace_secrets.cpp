#include "harness/replay/workspace_secrets.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "snapshots/hash.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr std::uintmax_t max_file_bytes = 1 << 18;
constexpr std::size_t max_files = 300;
constexpr int max_depth = 2;

void learn_from_dotenv(Secrets& secrets, const std::string& text) {
  for (const std::string& line : split(text, '\n')) {
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos) continue;
    std::string_view name = trim(std::string_view(line).substr(0, equals));
    std::string_view value = trim(std::string_view(line).substr(equals + 1));
    name.remove_prefix(name.find_last_of(" #") + 1);  // "export", or a line that is commented out
    const bool quoted = value.starts_with('"') || value.starts_with('\'');
    value = quoted ? value.substr(1, value.find(value.front(), 1) - 1) : value.substr(0, value.find(' '));
    secrets.add_variable(name, value);
  }
}

/// The nearest files first.
std::vector<fs::path> small_files(const fs::path& workspace) {
  std::vector<fs::path> files;
  std::vector<fs::path> folders = {workspace};
  for (int depth = 0; depth <= max_depth && files.size() < max_files; ++depth) {
    for (const fs::path& folder : std::exchange(folders, {})) {
      std::error_code unreadable;
      std::vector<fs::directory_entry> entries(fs::directory_iterator(folder, unreadable), {});
      std::ranges::sort(entries);
      for (const fs::directory_entry& entry : entries) {
        const fs::path name = entry.path().filename();
        if (entry.is_directory(unreadable) && name != ".git" && name != "node_modules")
          folders.push_back(entry);
        const bool wanted = files.size() < max_files || name.native().starts_with(".env");
        if (wanted && entry.is_regular_file(unreadable) && entry.file_size(unreadable) <= max_file_bytes)
          files.push_back(entry);
      }
      if (files.size() >= max_files) break;
    }
  }
  return files;
}

}  // namespace

void learn_from_workspace(Secrets& secrets, const fs::path& workspace) {
  for (const fs::path& file : small_files(workspace)) {
    if (::access(file.c_str(), R_OK) != 0) continue;
    const std::string text = read_file(file);
    const std::string name = file.filename();
    if (name.starts_with(".env") && name != ".env.example") learn_from_dotenv(secrets, text);
    int count = 0;
    for (const std::string_view key : keys_in(text)) {
      secrets.add(fmt::format("{}_{}", sha256(file.lexically_relative(workspace).native()).hex().substr(0, 8),
                              ++count),
                  key);
    }
  }
}

void learn_from_command(Secrets& secrets, const std::vector<std::string>& command) {
  int count = 0;
  for (const std::string& word : command) {
    for (const std::string_view key : keys_in(word))
      secrets.add(fmt::format("ELSEWISE_KEY_{}", ++count), key);
  }
}

}  // namespace elsewise
