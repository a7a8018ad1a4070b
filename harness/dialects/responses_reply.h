#pragma once

#include <string_view>

#include "harness/run/step.h"
#include "support/json_span.h"

namespace elsewise::dialects {

/// The Responses API's answer to `request` if its model said `reply`. Reasoning is left out: only the
/// provider can encrypt it.
HttpAnswer write_response(JsonSpan request, const Message& reply, std::string_view id);

}  // namespace elsewise::dialects
