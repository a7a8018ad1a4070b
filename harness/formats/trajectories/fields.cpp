#include "harness/formats/trajectories/fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>

namespace elsewise {
namespace {

std::optional<double> read_number(JsonSpan value) {
  return value.is_string() ? JsonSpan::parse(value.text()).number() : value.number();
}

void collect_tools(JsonSpan definitions, std::vector<std::string>& tools) {
  for (const Fields entry : definitions.items()) {
    collect_tools(entry.any({"functionDeclarations", "function_declarations"}), tools);
    const Fields tool = entry["function"].is_object() ? entry["function"] : entry.whole();
    if (!tool["name"].is_string()) continue;
    const JsonSpan schema =
        tool.any({"parameters", "input_schema", "parametersJsonSchema", "parameters_json_schema"});
    tools.push_back(fmt::format(R"({{"name":{},"description":{},"parameters":{}}})",
                                json_quote(tool["name"].text()), json_quote(tool["description"].text()),
                                schema.is_object() ? compact_text(schema) : R"({"type":"object"})"));
  }
}

}  // namespace

JsonSpan Fields::operator[](std::string_view key) const {
  for (const auto& [name, value] : members_) {
    if (name.raw().substr(1, name.raw().size() - 2) == key) return value;
  }
  return {};
}

JsonSpan Fields::any(std::initializer_list<std::string_view> keys) const {
  for (const std::string_view key : keys) {
    if (const JsonSpan value = (*this)[key]; value.has_value()) return value;
  }
  return {};
}

std::string compact_text(JsonSpan value) {
  if (!value.is_object() && !value.is_array()) return value.text();
  const std::string_view raw = value.raw();
  std::string text;
  for (std::size_t at = 0, end = 0; at < raw.size(); at = end) {
    end = raw[at] == '"' ? json_string_end(raw, at) : at + 1;
    if (static_cast<unsigned char>(raw[at]) > ' ') text += raw.substr(at, end - at);
  }
  return text;
}

std::int64_t read_count(JsonSpan number) {
  constexpr double most = 1e12;  // so that no sum of counts overflows
  const double count = read_number(number).value_or(0);
  return count > 0 ? static_cast<std::int64_t>(std::min(count, most)) : 0;
}

std::int64_t read_time(JsonSpan time) {
  using namespace std::chrono;
  const std::string_view text = time.raw();  // "2026-05-13T15:17:28.022+02:00", with its quotes
  if (!time.is_string() || text.size() < 21) return 0;
  const auto digits = [&](std::size_t at, std::size_t count) {
    unsigned value = 0;
    if (at + count < text.size()) std::from_chars(&text[at], &text[at + count], value);
    return value;
  };
  const year_month_day date{year(static_cast<int>(digits(1, 4))), month(digits(6, 2)), day(digits(9, 2))};
  if (!date.ok()) return 0;
  auto since_epoch = duration_cast<milliseconds>(sys_days(date).time_since_epoch() + hours(digits(12, 2)) +
                                                 minutes(digits(15, 2)) + seconds(digits(18, 2)));
  const std::size_t zone = text.find_first_not_of(".0123456789", 20);
  for (std::size_t at = 21, scale = 100; at < zone && scale > 0; ++at, scale /= 10)
    since_epoch += milliseconds(digits(at, 1) * scale);
  if (text[zone] == '+' || text[zone] == '-') {
    const auto offset = hours(digits(zone + 1, 2)) + minutes(digits(std::max(zone + 3, text.size() - 3), 2));
    since_epoch -= text[zone] == '+' ? offset : -offset;
  }
  return since_epoch.count();
}

Usage read_usage(const Fields& usage) {
  const auto count = [&](std::initializer_list<std::string_view> keys) {
    return read_count(usage.any(keys));
  };
  return {count({"input_tokens", "prompt_tokens", "total_prompt_tokens", "tokens_sent"}) +
              count({"cache_creation_input_tokens"}) + count({"cache_read_input_tokens"}),
          count({"output_tokens", "completion_tokens", "total_completion_tokens", "tokens_received"})};
}

std::optional<Outcome> read_reward(JsonSpan reward) {
  if (reward.is_true() || reward.raw() == "false") return Outcome{.passed = reward.is_true()};
  const std::optional<double> score = read_number(reward);
  if (!score || !std::isfinite(*score)) return std::nullopt;
  return Outcome{.passed = *score >= 1 - 1e-6, .score = score};
}

std::string read_tools(JsonSpan definitions) {
  std::vector<std::string> tools;
  collect_tools(definitions, tools);
  return tools.empty() ? "" : fmt::format("[{}]", fmt::join(tools, ","));
}

std::string without_provider(std::string_view model) {
  for (const std::string_view provider : {"openai/", "anthropic/", "gemini/"}) {
    if (model.starts_with(provider)) return std::string(model.substr(provider.size()));
  }
  return std::string(model);
}

}  // namespace elsewise
