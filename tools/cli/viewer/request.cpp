#include "tools/cli/viewer/request.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/error.h"
#include "support/secrets.h"

namespace elsewise::viewer {
namespace {

constexpr std::uint64_t most_pairs = 10'000;
constexpr std::uint64_t largest_seed = (std::uint64_t{1} << 53) - 1;

void allow_only(const Json& json, std::initializer_list<std::string_view> names) {
  for (const auto& [name, value] : json.items()) {
    if (std::ranges::find(names, name) == names.end())
      throw bad_input("the page cannot set '" + name + "'", "Use the command line for that.");
  }
}

std::optional<std::string> text(const Json& json, const char* name) {
  return json.contains(name) ? std::optional(json[name].get<std::string>()) : std::nullopt;
}

std::optional<std::uint64_t> count(const Json& json, const std::string& name, std::uint64_t low,
                                   std::uint64_t high) {
  if (!json.contains(name)) return std::nullopt;
  const Json& value = json[name];
  if (!value.is_number_unsigned() || value < low || value > high) {
    throw bad_input(name + " must be a whole number from " + std::to_string(low) + " to " +
                    std::to_string(high));
  }
  return value.get<std::uint64_t>();
}

Change read_change(const Json& json) {
  allow_only(json, {"result", "error", "every_call", "drop_effects", "resample", "prompt", "model"});
  return {.result = text(json, "result"),
          .error = text(json, "error"),
          .every_call = json.value("every_call", false),
          .drop_effects = json.value("drop_effects", false),
          .resample = json.value("resample", false),
          .prompt = text(json, "prompt"),
          .model = text(json, "model")};
}

}  // namespace

Request read_request(const Json& json) {
  allow_only(json, {"kind", "run", "at", "change", "pairs", "seed"});
  Request request{.kind = json.at("kind"),
                  .run = json.at("run"),
                  .at = json.value("at", ""),
                  .change = read_change(json.value("change", Json::object())),
                  .pairs = count(json, "pairs", 1, most_pairs),
                  .seed = count(json, "seed", 0, largest_seed).value_or(0)};
  if (request.kind != "fork" && request.kind != "effect" && request.kind != "blame")
    throw bad_input("there is no experiment of the kind '" + request.kind + "'");
  return request;
}

Json error_json(const std::exception& error) {
  const auto* ours = dynamic_cast<const Error*>(&error);
  return {{"error", Secrets(present_variables()).hidden(error.what())},
          {"remedy", ours != nullptr ? ours->remedy() : ""}};
}

}  // namespace elsewise::viewer
