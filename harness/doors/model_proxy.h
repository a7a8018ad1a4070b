// The model door. An agent's base URL is http://127.0.0.1:PORT/TOKEN/ROUTE; the token, which only the
// harness's own child is given, keeps other local programs out.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "harness/doors/harness.h"

namespace elsewise {

/// The base URL, less its route.
std::string proxy_url(std::uint16_t port, std::string_view token);
void serve_model_proxy(int connection, std::string_view token, const BorrowHarness& harness);

}  // namespace elsewise
