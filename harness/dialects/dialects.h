// The dialects that there are. Other layers find them with `dialect_for_path` and `dialect_named`.
#pragma once

#include "harness/dialects/dialect.h"

namespace elsewise::dialects {

const Dialect& chat();
const Dialect& responses();
const Dialect& anthropic();
const Dialect& gemini();

}  // namespace elsewise::dialects
