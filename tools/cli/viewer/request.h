#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>

#include "harness/experiment/change.h"
#include "support/json.h"

namespace elsewise::viewer {

/// All that the page can ask to have run. It has no place for a command, a path or an address.
struct Request {
  std::string kind;  // "fork", "effect" or "blame"
  std::string run;
  std::string at;
  Change change;
  std::optional<int> pairs;
  std::uint64_t seed = 0;
};

/// A member that the page may not set is an error.
Request read_request(const Json& json);

/// {error, remedy}, as a command prints them.
Json error_json(const std::exception& error);

}  // namespace elsewise::viewer
