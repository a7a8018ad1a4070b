#include "tools/cli/command.h"

#include <fmt/format.h>

#include <cstdlib>
#include <limits>

#include "support/number.h"
#include "support/text.h"

namespace elsewise {
namespace {

template <class Number>
std::optional<Number> in_range(const std::string& name, const std::optional<std::string>& typed, Number low,
                               Number high) {
  if (!typed) return std::nullopt;
  const std::string_view text = trim(*typed);
  if (const auto value = number_in<Number>(text); value >= low && value <= high) return value;
  throw bad_input(fmt::format("{} takes a {} from {} to {}, not '{}'", name,
                              std::is_integral_v<Number> ? "whole number" : "number", low, high, text));
}

}  // namespace

std::optional<std::string> Arguments::text(const std::string& name) const {
  const auto all = texts(name);
  return all.empty() ? std::nullopt : std::optional(all.back());
}

std::vector<std::string> Arguments::texts(const std::string& name) const {
  return has(name) ? values_.at(name) : std::vector<std::string>();
}

std::vector<std::string> Arguments::list(const std::string& name) const {
  std::vector<std::string> items;
  for (const std::string& value : texts(name)) {
    for (const std::string& item : split(value, ',')) {
      if (!trim(item).empty()) items.emplace_back(trim(item));
    }
  }
  return items;
}

std::map<std::string, std::string> Arguments::pairs(const std::string& name) const {
  std::map<std::string, std::string> pairs;
  for (const std::string& value : texts(name)) {
    const std::size_t equals = value.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw bad_input(fmt::format("{} takes NAME=VALUE, not '{}'", name, value));
    }
    pairs[value.substr(0, equals)] = value.substr(equals + 1);
  }
  return pairs;
}

std::optional<std::int64_t> Arguments::integer(const std::string& name, std::int64_t low,
                                               std::int64_t high) const {
  return in_range(name, text(name), low, high);
}

std::optional<double> Arguments::number(const std::string& name, double low, double high) const {
  return in_range(name, text(name), low, high);
}

std::optional<std::uint64_t> Arguments::seed() const {
  return in_range<std::uint64_t>("--seed", text("--seed"), 0, std::numeric_limits<std::uint64_t>::max());
}

fs::path Arguments::store_path() const {
  const char* from_environment = std::getenv("ELSEWISE_STORE");
  const bool is_set = from_environment != nullptr && *from_environment != '\0';
  return fs::absolute(text("--store").value_or(is_set ? from_environment : ".elsewise/store.db"));
}

}  // namespace elsewise
