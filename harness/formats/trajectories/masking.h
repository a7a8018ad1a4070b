#pragma once

#include "harness/run/run.h"
#include "support/secrets.h"

namespace elsewise {

/// Masks the known credentials, and any word shaped like a provider's key: an agent that has read a `.env`
/// file leaves it in the transcript.
void mask_credentials(Step& step, const Secrets& secrets);
void mask_credentials(Run& run, const Secrets& secrets);

}  // namespace elsewise
