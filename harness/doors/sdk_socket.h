// The SDK door: JSON lines over a Unix socket, as docs/sdk-protocol.md specifies.
#pragma once

#include "harness/doors/harness.h"

namespace elsewise {

void serve_sdk(int connection, const BorrowHarness& harness);

}  // namespace elsewise
