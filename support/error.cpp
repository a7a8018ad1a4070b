#include "support/error.h"

#include <cerrno>
#include <system_error>

namespace elsewise {

Error system_error(const std::string& action) {
  return bad_input("cannot " + action + ": " + std::generic_category().message(errno));
}

}  // namespace elsewise
