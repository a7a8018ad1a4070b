#include "harness/experiment/typed_text.h"

#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

/// The file as its author meant it: without what an editor adds before it, after it and to its line ends.
std::string read_text_file(const fs::path& path) {
  std::string text = replace_all(read_file(path), "\r\n", "\n");
  if (text.find('\0') != std::string::npos)
    throw bad_input(path.string() + " is not UTF-8 text", "Save it as UTF-8.");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

bool names_file(const std::string& typed) { return typed.starts_with('@') && !typed.starts_with("@@"); }

}  // namespace

std::string text_or_file(const std::string& typed, const fs::path& folder) {
  return names_file(typed) ? read_text_file(folder / typed.substr(1)) : bytes_or_file(typed);
}

std::string bytes_or_file(const std::string& typed, const fs::path& folder) {
  if (names_file(typed)) return read_file(folder / typed.substr(1));
  return typed.starts_with('@') ? typed.substr(1) : typed;
}

std::string as_typed(const std::string& text) { return text.starts_with('@') ? '@' + text : text; }

}  // namespace elsewise
