// Completion scripts are written from the table of commands, so they cannot fall behind it.
#include <fmt/format.h>

#include "support/text.h"
#include "tools/cli/command.h"
#include "tools/cli/common_options.h"

namespace elsewise {
namespace {

struct Flag {
  std::string name;
  const Option* option;
};

/// Each spelling of each option, such as -o and --output.
std::vector<Flag> flags_of(const Command& command) {
  static const std::vector<Option> common = [] {
    std::vector<Option> options = common_options();
    options.push_back({"--help", "", "Show the options, with examples"});
    return options;
  }();
  std::vector<Flag> flags;
  for (const std::vector<Option>* options : {&command.options, &common}) {
    for (const Option& option : *options) {
      if (!option.name.starts_with('-')) continue;
      for (const std::string& name : split(option.name, ',')) flags.push_back({name, &option});
    }
  }
  return flags;
}

std::string bash_script(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += command.name + ' ';
    std::string words;
    for (const Flag& flag : flags_of(command)) words += flag.name + ' ';
    cases += fmt::format("    {}) words='{}' ;;\n", command.name, trim(words));
  }
  return fmt::format(R"(_elsewise() {{
  local typed=${{COMP_WORDS[COMP_CWORD]}} words=
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  elif [[ $typed == -* ]]; then case ${{COMP_WORDS[1]}} in
{}  esac; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}}
complete -o default -F _elsewise elsewise
)",
                     names, cases);
}

std::string zsh_script(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += fmt::format("    {}\n", shell_quote(command.name + ':' + command.summary));
    cases += fmt::format("    {}) _arguments -S", command.name);
    for (const auto& [name, option] : flags_of(command)) {
      const std::string help = replace_all(replace_all(option->help, "\\", "\\\\"), "]", "\\]");
      const char* value = option->value.empty() ? "" : ":value:_files";
      cases += " \\\n      " +
               shell_quote(fmt::format("{}{}[{}]{}", option->repeats ? "*" : "", name, help, value));
    }
    cases += " '*:file:_files' ;;\n";
  }
  return fmt::format(R"(#compdef elsewise
_elsewise() {{
  local -a names=(
{}  )
  if ((CURRENT == 2)); then
    _describe command names
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _elsewise "$@"; else compdef _elsewise elsewise; fi
)",
                     names, cases);
}

std::string fish_quote(std::string_view text) {
  return "'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
}

std::string fish_script(const std::vector<Command>& commands) {
  std::string script;
  for (const Command& command : commands) {
    script += fmt::format("complete -c elsewise -n __fish_use_subcommand -f -a {} -d {}\n", command.name,
                          fish_quote(command.summary));
    for (const auto& [name, option] : flags_of(command)) {
      const bool is_long = name.starts_with("--");
      script += fmt::format("complete -c elsewise -n '__fish_seen_subcommand_from {}' {} {}{} -d {}\n",
                            command.name, is_long ? "-l" : "-s", name.substr(is_long ? 2 : 1),
                            option->value.empty() ? "" : " -r", fish_quote(option->help));
    }
  }
  return script;
}

Output run(const Arguments& arguments) {
  const std::string shell = *arguments.text("SHELL");
  const auto write = shell == "bash"   ? bash_script
                     : shell == "zsh"  ? zsh_script
                     : shell == "fish" ? fish_script
                                       : nullptr;
  if (write == nullptr)
    throw bad_input("there is no completion for '" + shell + "'", "Give bash, zsh or fish.");
  const std::string script = write(all_commands());
  return {.json = {{"shell", shell}, {"script", script}}, .text = script};
}

}  // namespace

Command completion_command() {
  return {.name = "completion",
          .summary = "Print a script that completes commands and options in your shell",
          .examples = {"source <(elsewise completion bash)", "source <(elsewise completion zsh)",
                       "elsewise completion fish | source"},
          .options = {{.name = "SHELL", .help = "bash, zsh or fish", .required = true}},
          .run = run};
}

}  // namespace elsewise
