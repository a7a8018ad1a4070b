#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <cstdio>

#include "support/text.h"
#include "tools/cli/command.h"
#include "tools/cli/common_options.h"

namespace elsewise {
namespace {

void declare(CLI::App& app, const Option& option) {
  const bool positional = !option.name.starts_with('-');
  if (!positional && option.value.empty()) {
    app.add_flag(option.name)->description(option.help);
    return;
  }
  CLI::Option* added = app.add_option(option.name)->description(option.help);
  added->type_name(option.value)->required(option.required);
  if (option.repeats) added->take_all();
  if (option.repeats && positional) added->expected(1, 1 << 20)->allow_extra_args();
}

// CLI11 reads a word such as "[1, 2]" as a list. A NUL after it, which no real word holds, keeps it whole.
void protect_brackets(std::string& word) {
  if (word.starts_with('[') && word.ends_with(']')) word += '\0';
}

Arguments typed_arguments(const CLI::App& app) {
  Arguments::Values values;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& word : option->results()) {
      values[option->get_name()].push_back(word.substr(0, word.find('\0')));
    }
  }
  return Arguments(std::move(values));
}

int print(const Output& output, bool as_json) {
  // A command whose standard output is a protocol, as `mcp` is, has no answer to print.
  if (output.json.is_null()) return output.status;
  const std::string text = as_json ? dump(output.json) + '\n' : printable(output.text);
  if (!write_all(STDOUT_FILENO, text) && errno != EPIPE) throw system_error("write the output");
  return output.status;
}

int report(const Error& error, bool as_json) {
  const bool refused = error.status() == Status::refused;
  std::string text = fmt::format("elsewise: {}{}\n", refused ? "refused: " : "", error.what());
  if (!error.remedy().empty()) text += error.remedy() + '\n';
  write_all(STDERR_FILENO, printable(text));
  const Json json = {{"error", error.what()}, {"remedy", error.remedy()}, {"refused", refused}};
  if (as_json) write_all(STDOUT_FILENO, dump(json) + '\n');
  return static_cast<int>(error.status());
}

int run(const std::vector<std::string>& words, bool as_json) {
  CLI::App app("Record an AI agent's run, change one step, and measure what it would have done otherwise.",
               "elsewise");
  app.set_version_flag("--version", "elsewise " ELSEWISE_VERSION);
  app.require_subcommand(0, 1);
  const std::vector<Option> common = common_options();
  for (const Option& option : common) declare(app, option);

  const std::vector<Command> commands = all_commands();
  std::vector<std::string> names;
  for (const Command& command : commands) {
    names.push_back(command.name);
    CLI::App* subcommand = app.add_subcommand(command.name, command.summary);
    for (const Option& option : command.options) declare(*subcommand, option);
    for (const Option& option : common) declare(*subcommand, option);
    subcommand->footer(fmt::format("Examples:\n  {}", fmt::join(command.examples, "\n  ")));
  }

  // The common options may come before the command's name; it is moved in front of them.
  auto name = words.begin();
  while (name != words.end() && name->starts_with('-'))
    name += *name == "--store" && name + 1 != words.end() ? 2 : 1;
  std::vector<std::string> ordered = words;
  const auto command =
      name == words.end() ? commands.end() : std::ranges::find(commands, *name, &Command::name);
  if (name != words.end()) {
    if (command == commands.end())
      throw bad_input("there is no command '" + *name + "'", suggest(*name, names));
    const auto position = ordered.begin() + (name - words.begin());
    std::rotate(ordered.begin(), position, position + 1);
  }

  try {
    std::ranges::for_each(ordered, protect_brackets);
    std::ranges::reverse(ordered);
    app.parse(ordered);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw bad_input(error.what(),
                    fmt::format("See 'elsewise {}--help'.", name == words.end() ? "" : *name + " "));
  }
  if (command == commands.end()) throw bad_input("no command was given", app.help());
  return print(command->run(typed_arguments(*app.get_subcommand(command->name))), as_json);
}

}  // namespace
}  // namespace elsewise

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto own_end = std::ranges::find(words, "--");
  const bool as_json = std::find(words.begin(), own_end, "--json") != own_end;
  try {
    return elsewise::run(words, as_json);
  } catch (const elsewise::Error& error) {
    return elsewise::report(error, as_json);
  } catch (const std::exception& error) {
    return elsewise::report(elsewise::bad_input(error.what()), as_json);
  }
}
