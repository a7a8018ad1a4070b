#include "support/json.h"

#include <nlohmann/json.hpp>

namespace elsewise {

std::string dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace elsewise
