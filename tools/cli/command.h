// A command describes its options as data. main.cpp alone knows the parsing library, and adds --json and
// --store to every command.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "support/error.h"
#include "support/files.h"
#include "support/json.h"

namespace elsewise {

struct Option {
  std::string name;   // "--pairs", "-o,--output", or a positional such as "RUN"
  std::string value;  // what help calls its value; empty for a flag or a positional
  std::string help;
  bool required = false;
  bool repeats = false;
};

inline std::vector<Option> operator+(std::vector<Option> first, const std::vector<Option>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// What was typed, by an option's long name ("--pairs") or a positional's name ("RUN"). A value of the
/// wrong type or out of range is an error that names the option.
class Arguments {
 public:
  using Values = std::map<std::string, std::vector<std::string>>;
  explicit Arguments(Values values) : values_(std::move(values)) {}

  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  [[nodiscard]] std::optional<std::string> text(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> texts(const std::string& name) const;
  /// Every value, split at commas and trimmed.
  [[nodiscard]] std::vector<std::string> list(const std::string& name) const;
  /// Every value, split at its first '='.
  [[nodiscard]] std::map<std::string, std::string> pairs(const std::string& name) const;
  [[nodiscard]] std::optional<std::int64_t> integer(const std::string& name, std::int64_t low,
                                                    std::int64_t high) const;
  [[nodiscard]] std::optional<double> number(const std::string& name, double low, double high) const;

  /// The value of --seed.
  [[nodiscard]] std::optional<std::uint64_t> seed() const;
  /// --store, else ELSEWISE_STORE, else .elsewise/store.db.
  [[nodiscard]] fs::path store_path() const;

 private:
  Values values_;
};

/// A command's answer in both forms. main.cpp prints one, and makes the text safe for a terminal.
struct Output {
  Json json;
  std::string text;
  int status = 0;
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  std::vector<Option> options;
  std::function<Output(const Arguments&)> run;
};

/// Every command, in the order that help lists them.
std::vector<Command> all_commands();

}  // namespace elsewise
