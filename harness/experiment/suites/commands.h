// A scenario names files from its own folder, while an agent starts in its workspace. These carry a command
// from one to the other.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/files.h"

namespace elsewise {

/// The new name of the file that a word names, or nothing if it names none.
using Rename = std::function<std::optional<fs::path>(const std::string& word)>;

/// A program that is looked up on the PATH keeps its name.
std::vector<std::string> rename_files(std::vector<std::string> command, const Rename& rename);
/// The same for a shell command. Words that hold spaces stay as they are.
std::string rename_files(const std::string& command, const Rename& rename);

/// False also for text that is too long to be a path.
bool is_file(const fs::path& path);

}  // namespace elsewise
