#include "harness/replay/launch.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "support/text.h"

namespace elsewise {
namespace {

bool is_proxy_setting(const std::string& name) { return lower(name).ends_with("_proxy"); }

bool is_transient(const std::string& name) {
  constexpr std::array<std::string_view, 12> names = {"_",        "PWD",     "OLDPWD",  "SHLVL",
                                                      "HOME",     "TMPDIR",  "DISPLAY", "WINDOWID",
                                                      "HOSTNAME", "COLUMNS", "LINES",   "LS_COLORS"};
  constexpr std::array prefixes = {"SSH_",      "XDG_",  "DBUS_",   "TMUX",   "TERM_",
                                   "ELSEWISE_", "BASH_", "PYTEST_", "VSCODE_"};
  return std::ranges::find(names, name) != names.end() ||
         std::ranges::any_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

/// Replaces {NAME}, and leaves ${NAME} to the shell that it is meant for.
std::string with_address(const std::string& word, const std::string& name, const std::string& address) {
  const std::string mark = '{' + name + '}';
  return word.find('$' + mark) == std::string::npos ? replace_all(word, mark, address) : word;
}

}  // namespace

void note_variables(Launch& launch, const Variables& present, const Upstreams& upstreams) {
  const Secrets secrets(present);
  for (const auto& [name, value] : present) {
    if (is_transient(name) || is_proxy_setting(name) || upstreams.is_address(name)) continue;
    if (is_secret(name, value)) {
      launch.secrets[name] = value.size();
    } else {
      launch.variables[name] = secrets.hidden(value);
    }
  }
}

Variables variables_for_rerun(const Launch& launch, Variables present, bool sandboxed) {
  constexpr std::size_t max_mask_length = 4096;
  present.insert(launch.variables.begin(), launch.variables.end());
  // What a grader compares with is part of the question, and must not follow today's shell.
  for (const auto& [name, value] : launch.variables) {
    const auto is_named = [&](const char* opening) {
      return launch.grade.find(opening + name) != std::string::npos;
    };
    if (is_named("$") || is_named("${")) present[name] = value;
  }
  for (const auto& [name, length] : launch.secrets)
    present.emplace(name, secret_mask(name, std::min(length, max_mask_length)));
  if (sandboxed)
    std::erase_if(present, [](const auto& variable) { return is_proxy_setting(variable.first); });
  // Clients that would otherwise call home, and wait on a network that is not there.
  present["OPENAI_AGENTS_DISABLE_TRACING"] = "1";
  present["LITELLM_LOCAL_MODEL_COST_MAP"] = present["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "true";
  return present;
}

std::vector<std::string> changed_variables(const Launch& launch) {
  const Variables today = variables_for_rerun(launch, present_variables(), false);
  std::vector<std::string> names;
  for (const auto& [name, value] : launch.variables) {
    if (today.at(name) != value && !name.ends_with("PATH")) names.push_back(name);
  }
  return names;
}

void attach(ProcessSpec& agent, const Launch& launch, const Upstreams& upstreams,
            const std::string& proxy_url, const fs::path& socket) {
  Variables& variables = agent.variables;
  upstreams.point_at(proxy_url, launch.upstreams, variables);
  for (const auto& [name, value] : variables) {
    if (!value.starts_with(proxy_url)) continue;
    for (std::string& word : agent.command) word = with_address(word, name, value);
  }
  variables["ELSEWISE_SOCKET"] = socket;
  // Python orders sets by a hash that it seeds at random, and prompts are often built from sets.
  variables.emplace("PYTHONHASHSEED", "0");
  if (std::ranges::none_of(variables, [](const auto& variable) { return is_proxy_setting(variable.first); }))
    return;
  std::string direct = variables.contains("no_proxy") ? variables["no_proxy"] : variables["NO_PROXY"];
  if (direct != "*") direct += direct.empty() ? "127.0.0.1" : ",127.0.0.1";
  variables["no_proxy"] = variables["NO_PROXY"] = direct;
}

std::string seal_of(const Launch& launch) {
  std::string machine;
  std::ifstream("/etc/machine-id") >> machine;
  if (machine.empty()) std::ifstream("/proc/sys/kernel/hostname") >> machine;
  const std::string commands = command_line(launch.command) + '\n' + launch.grade;
  return sha256(fmt::format("{}\n{}\n{}", machine, ::getuid(), commands)).hex().substr(0, 32);
}

std::string command_line(const std::vector<std::string>& command) {
  std::string line;
  for (const std::string& word : command) line += (line.empty() ? "" : " ") + shell_quote(word);
  return line;
}

}  // namespace elsewise
