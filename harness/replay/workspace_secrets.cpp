#include "harness/replay/workspace_secrets.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "snapshots/hash.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr std::uintmax_t max_file_bytes = 1 << 18;
constexpr std::size_t max_files = 300;
constexpr int max_depth = 2;

/// The lines of the form NAME=VALUE or NAME: VALUE, as most settings files have them.
std::vector<std::pair<std::string, std::string>> settings_in(const std::string& text) {
  std::vector<std::pair<std::string, std::string>> settings;
  for (const std::string& line : split(text, '\n')) {
    const std::size_t mark = line.find_first_of("=:");
    if (mark == std::string::npos) continue;
    std::string_view name = trim(std::string_view(line).substr(0, mark));
    std::string_view value = trim(std::string_view(line).substr(mark + 1));
    name.remove_suffix(name.ends_with('"') ? 1 : 0);
    name.remove_prefix(name.find_last_of(" \"") + 1);  // "export", or a quote
    const bool quoted = value.starts_with('"') || value.starts_with('\'');
    value = quoted ? value.substr(1, value.find(value.front(), 1) - 1) : value.substr(0, value.find(' '));
    settings.emplace_back(trim(line).starts_with('#') ? "#" + std::string(name) : name, value);
  }
  return settings;
}

/// Stricter than for a variable: in a file, a "key" or a "token" is as often data.
bool names_a_credential(const std::string& name) {
  constexpr std::array endings = {"apikey",   "secret",    "secretkey",   "accesskey",
                                  "password", "authtoken", "accesstoken", "apitoken"};
  const std::string plain = replace_all(replace_all(lower(name), "_", ""), "-", "");
  return std::ranges::any_of(endings, [&](const char* ending) { return plain.ends_with(ending); });
}

bool looks_random(std::string_view value) {
  return value.size() >= 16 && value.find_first_of("0123456789") != std::string::npos &&
         value.find_first_of(" ([{$") == std::string::npos;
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
    const bool is_dotenv = (name.starts_with(".env") || name.ends_with(".env")) && name != ".env.example";
    const std::string place = sha256(file.lexically_relative(workspace).native()).hex().substr(0, 8);
    int count = 0;
    for (const auto& [setting, value] : settings_in(text)) {
      if (is_dotenv) secrets.add_variable(setting, value);
      if (names_a_credential(setting) && looks_random(value))
        secrets.add(fmt::format("{}_{}", place, ++count), value);
    }
    for (const std::string_view key : keys_in(text)) secrets.add(fmt::format("{}_{}", place, ++count), key);
  }
}

Variables dotenv_of(const fs::path& workspace) {
  for (fs::path folder = fs::absolute(workspace).lexically_normal();; folder = folder.parent_path()) {
    const fs::path file = folder / ".env";
    if (::access(file.c_str(), R_OK) == 0 && fs::is_regular_file(file)) {
      const auto settings = settings_in(read_file(file));
      return {settings.rbegin(), settings.rend()};
    }
    if (!folder.has_relative_path()) return {};
  }
}

void learn_from_command(Secrets& secrets, const std::vector<std::string>& command) {
  int count = 0;
  std::string before;
  for (const std::string& word : command) {
    const auto add = [&](std::string_view key) { secrets.add(fmt::format("ELSEWISE_KEY_{}", ++count), key); };
    const std::size_t equals = word.find('=');
    const std::string value = word.substr(equals + 1);
    if (names_a_credential(equals == std::string::npos ? before : word.substr(0, equals)) &&
        looks_random(value)) {
      add(value);
    } else {
      std::ranges::for_each(keys_in(word), add);
    }
    before = word;
  }
}

}  // namespace elsewise
