#include "harness/replay/presets.h"

#include <algorithm>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace elsewise {
namespace {

struct Preset {
  std::string name;  // also its program's
  std::vector<std::string> options;
};

const std::vector<Preset> presets = {
    {"codex",
     {"--config", "model_provider=elsewise", "--config",
      R"(model_providers.elsewise={name="Elsewise",base_url="{OPENAI_BASE_URL}",env_key="OPENAI_API_KEY"})"}},
};

const Preset& find_preset(std::string_view name) {
  std::vector<std::string> names;
  for (const Preset& preset : presets) {
    if (preset.name == name) return preset;
    names.push_back(preset.name);
  }
  throw bad_input("there is no preset '" + std::string(name) + "'", suggest(name, names));
}

}  // namespace

std::vector<std::string> with_preset(std::vector<std::string> command, std::string_view name) {
  const Preset& preset = find_preset(name);
  // The name may have a folder, a package's scope or a version: npx @openai/codex@latest.
  const auto program = std::ranges::find_if(
      command, [&](const std::string& word) { return fs::path(word).filename().string().starts_with(name); });
  if (program == command.end()) {
    throw bad_input("the preset adds options to " + preset.name + ", but the command does not name it",
                    "Run it directly, or put its options in your script: see docs/attaching.md.");
  }
  command.insert(program + 1, preset.options.begin(), preset.options.end());
  return command;
}

}  // namespace elsewise
