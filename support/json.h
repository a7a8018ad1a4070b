#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace elsewise {

/// JSON that Elsewise itself makes. For other programs' JSON, whose bytes must survive, see JsonSpan.
using Json = nlohmann::ordered_json;

/// Serializes without throwing: bytes that are not UTF-8 become U+FFFD.
std::string dump(const Json& value, int indent = -1);

}  // namespace elsewise
