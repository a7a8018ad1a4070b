// A value as it is typed, on the command line or in a scenario: the text itself or, for "@FILE", the file's.
// "@@" stands for a leading "@".
#pragma once

#include <string>

#include "support/files.h"

namespace elsewise {

std::string text_or_file(const std::string& typed, const fs::path& folder = {});
/// For a workspace file, which may be anything: its bytes are taken as they are.
std::string bytes_or_file(const std::string& typed, const fs::path& folder = {});
/// What to type for exactly this text.
std::string as_typed(const std::string& text);

}  // namespace elsewise
